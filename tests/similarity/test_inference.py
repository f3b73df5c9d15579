import numpy as np
import pytest

from sensegraph import NoVectorError
from sensegraph.core.spaces import Space
from sensegraph.core.vectors import unit
from sensegraph.similarity import projection
from tests import samples
from tests.samples import article

SPACES = ["links", "text", "facts"]


@pytest.mark.parametrize("space", SPACES)
def test_every_entity_answers_and_says_whether_its_vector_was_inferred(trained, topics, space):
    for row in trained.query("MATCH (e:Entity) RETURN e.id AS id"):
        assert len(trained.nearest(row["id"], 3, space)) == 3
    found = trained.nearest("Obscure rock", 1, space)
    assert topics(found) == ["Planet"] and found.inferred and "inferred" in found.warnings[0]
    assert not trained.nearest("Planet 2", 1, space).inferred


def test_the_shell_says_so_beside_the_list_and_the_pasted_query_agrees(trained, run):
    printed = run("nearest", "obscure rock", "-k", 2)
    assert "Entity: Obscure rock (wiki:Obscure rock)" in printed.stderr and "inferred" in printed.stderr
    assert len(printed.stdout.splitlines()) == 3
    assert run("nearest", "Obscure rock", "--no-infer").exit_code == 1
    expected = list(map(vars, trained.nearest("Obscure rock")))
    assert trained.query(trained.nearest_cypher("Obscure rock")) == expected


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize(
    ("kind", "rows"),
    [
        ("links", [("Newcomer", "River 4")]),
        ("links", [("Newcomer", "Xx"), ("Xx", "Yy"), ("Yy", "River 4")]),
        ("triples", [("wiki:Newcomer", "/thing/is_a", "/m/0river")]),
        (
            "wikipedia",
            article("Xx", "A delta, a flood and a [[Newcomer|qq]] in the valley stream basin, too."),
        ),
        ("links", [("Newcomer (flood basin)", "Xx")]),
    ],
    ids=["link", "three steps", "fact", "context", "name"],
)
def test_each_kind_of_evidence_alone_places_a_newcomer(trained, write, kind, rows, space):
    trained.load(kind, write("new", rows) if isinstance(rows, str) else rows)
    [row] = trained.query("MATCH (e:Entity) WHERE e.title STARTS WITH 'Newcomer' RETURN e.id AS id")
    assert all("river" in each.id for each in trained.nearest(row["id"], 3, space))


def test_an_entity_that_nothing_joins_to_a_vector_is_placed_by_its_name_or_else_refused(trained, topics):
    trained.load("links", [("Qq", "Zz"), ("Rivers", "Ww")])
    assert topics(trained.nearest("Rivers", 3)) == ["River"] * 3
    with pytest.raises(NoVectorError, match="Nothing near it"):
        trained.nearest("Qq")


def test_an_inferred_vector_follows_a_new_run_and_its_rollback(trained):
    before = trained.vectors("/m/0metal")
    trained.train(**samples.QUICK | {"dim": 8})
    assert trained.vectors("/m/0metal").shape == (1, 8)
    trained.rollback()
    assert trained.vectors("/m/0metal") == pytest.approx(before, abs=1e-5)


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_a_projection_recovers_a_rotation(metric):
    random, space = np.random.default_rng(0), Space("m", "Entity", "v", metric=metric)
    sources, (rotation, _) = unit(random.normal(size=(4000, 8))), np.linalg.qr(random.normal(size=(8, 8)))
    targets = sources @ rotation * 3 + 5 if metric == "euclidean" else sources @ rotation
    placed = projection.apply(projection.fit(sources, targets, space, space), sources)
    assert placed == pytest.approx(targets, abs=0.1)


def test_min_links_1_stores_a_rare_entitys_vector_by_its_neighbour_and_its_title(graph, write, topics):
    # The titles' words have to occur in the text, and training knows a title only from a `wiki:` id.
    text = "".join(f"{topic} {words}. " * 9 for topic, words in samples.TOPICS.items())
    graph.load("wikipedia", write("articles", samples.topical_articles() + article("Glossary", text)))
    graph.load("links", [("Planet 3", "Furnace alloy ore"), ("Planet 3", "Qq")])
    graph.train("mpme", **samples.QUICK, min_links=1)
    graph.load("links", [(f"{topic} {n}", "All") for topic in samples.TOPICS for n in range(8)])
    found = graph.nearest("Qq", 3, infer=False, linked_with="All")
    assert topics(found) == ["Planet"] * 3 and "only 1 linked entity" in found.warnings[0]
    by_title, plain = (graph.similarity(name, "Metal 3").score for name in ("Furnace alloy ore", "Qq"))
    assert by_title > plain + 0.2
    before = graph.vectors("Qq")
    graph.refresh("mpme", gate=False)
    graph.rollback("mpme")
    assert np.array_equal(graph.vectors("Qq"), before)
