import numpy as np
import pytest

from sensegraph import AmbiguousNameError, NoVectorError, QueryError, UnknownNameError, UsageError
from tests import samples

ODD_TITLE = 'C++ "quoted" $k \\u0022 \\ wiki:x'


def train(graph, folder):
    (folder / "odd").write_text("".join(f"{ODD_TITLE}\tRiver {n}\n" for n in range(5)))
    graph.load("links", folder / "odd")
    graph.train(**samples.QUICK)


@pytest.fixture
def trained(prepared):
    return prepared(samples.load_topics, train)


@pytest.mark.parametrize("space", ["links", "text", "facts"])
def test_the_nearest_entities_share_the_topic(trained, space):
    found = trained.nearest("Metal 3", k=5, space=space)
    assert [entity.title.split()[0] for entity in found] == ["Metal"] * 5
    assert "Metal 3" not in [entity.title for entity in found]


@pytest.mark.parametrize(
    ("space", "pattern"),
    [
        ("links", "(e:Entity) WITH e, e.embedding AS v"),
        ("text", "(s:Sense)-->(e) WITH e, s.embedding AS v"),
        ("facts", "(e:Entity) WITH e, e.factEmbedding AS v"),
    ],
)
def test_scores_are_those_of_an_exact_search(trained, space, pattern):
    vectors = {
        row["id"]: np.array(row["v"])
        for row in trained.query(f"MATCH {pattern} WHERE v IS NOT NULL RETURN e.id AS id, v")
    }
    own = vectors.pop(samples.mid("Planet", 2))

    def score(other):
        if space == "facts":
            return 1 / (1 + np.sum((own - other) ** 2))
        return own @ other / np.linalg.norm(own) / np.linalg.norm(other)

    found = trained.nearest("Planet 2", k=1000, space=space)
    assert {entity.id: entity.score for entity in found} == pytest.approx(
        {id: score(v) for id, v in vectors.items()}, abs=1e-4
    )
    assert [entity.score for entity in found] == sorted((entity.score for entity in found), reverse=True)


@pytest.mark.parametrize(
    "name", ["Quicksilver", "/m/0metal0", "m.0metal0", "wiki:Metal 0", "metal_0", " METAL 0 "]
)
def test_every_name_of_an_entity_finds_it(trained, name):
    assert trained.nearest(name) == trained.nearest("Metal 0")


@pytest.mark.parametrize(
    "name", ["Venus", "Planet 1", "/m/0planet1", "wiki:Planet 1", "Quicksilver", ODD_TITLE]
)
def test_the_shipped_query_and_the_pasted_one_agree_with_nearest(trained, name):
    expected = [vars(entity) for entity in trained.nearest(name, k=3)]
    assert len(expected) == 3
    assert trained.query("nearest", name=name, k=3) == expected
    assert trained.query(trained.nearest_cypher(name, k=3)) == expected


def test_an_unknown_name_gets_suggestions(trained):
    with pytest.raises(UnknownNameError) as caught:
        trained.nearest("Obscur rokc")
    assert caught.value.suggestions == ["Obscure rock"]


@pytest.mark.parametrize("name", ['AND ( " * ~ \\', "???", "Planet 2#"])
def test_a_strange_name_is_only_unknown(trained, name):
    with pytest.raises(UnknownNameError):
        trained.nearest(name)


def test_an_ambiguous_name_lists_its_entities(trained):
    with pytest.raises(AmbiguousNameError) as caught:
        trained.nearest("Twin")
    assert [entity.title for entity in caught.value.candidates] == ["Metal 1", "River 1"]


@pytest.mark.parametrize(
    ("name", "space", "reason"),
    [
        ("Obscure rock", "links", r"too few linked entities \(1, .*--min-links 1"),
        ("Obscure rock", "facts", "no facts for it"),
        ("/m/0planet", "text", "no anchors for it. It has one in --space facts"),
    ],
)
def test_an_entity_without_a_vector_gets_the_reason(trained, name, space, reason):
    with pytest.raises(NoVectorError, match=reason):
        trained.nearest(name, space=space, infer=False)


@pytest.mark.parametrize(
    "arguments", [{"k": 0}, {"k": 2.5}, {"space": "relations"}, {"name": " "}, {"name": "x" * 2000}]
)
def test_misuse_is_refused(trained, arguments):
    with pytest.raises(UsageError):
        trained.nearest(**{"name": "Venus", **arguments})


def test_the_senses_of_a_phrase_lie_near_their_own_words(trained):
    assert [(sense.title, sense.anchors) for sense in trained.senses("mercury")] == [
        ("Metal 0", 21),
        ("Planet 0", 21),
    ]
    for topic in ("Metal", "Planet"):
        [row] = trained.query(
            """MATCH (sense:Sense {name: $name})
            CALL db.index.vector.queryNodes('word_embedding', 3, sense.context) YIELD node
            RETURN collect(node.text) AS words""",
            name=f"{topic} 0",
        )
        assert len(row["words"]) == 3
        assert all(
            word in samples.TOPICS[topic] or word.startswith((topic.lower(), "mercury"))
            for word in row["words"]
        )


def test_an_unknown_phrase_gets_suggestions(trained):
    with pytest.raises(UnknownNameError) as caught:
        trained.senses("mercuri")
    assert caught.value.suggestions == ["mercury"]


def test_a_query_takes_any_parameter_name_and_reports_bad_cypher(trained):
    assert trained.query("RETURN $cypher + $query AS n", cypher=1, query=2) == [{"n": 3}]
    with pytest.raises(QueryError, match="Invalid input"):
        trained.query("RETRUN 1")
    with pytest.raises(UsageError, match="It takes phrase"):
        trained.query("senses", text="x")


def test_relatedness_is_scored_from_the_graph(trained, write):
    path = write("r.txt", "Metal 2\n\tMetal 3\n\tRiver 3\n\tNo such thing\nNobody\n\tMetal 3\n\tRiver 3\n")
    metrics = trained.evaluate("relatedness", path)
    expected = {"spearman": 1, "ndcg": 1, "map": 1, "spearman_all": 0.5, "coverage": 0.4}
    assert metrics == pytest.approx(expected | {f"inferred_{name}": each for name, each in expected.items()})


def test_relatedness_is_also_scored_with_inferred_vectors(trained, write):
    metrics = trained.evaluate("relatedness", write("r.txt", "Planet 2\n\tObscure rock\n\tRiver 3\n"))
    assert (metrics["coverage"], metrics["inferred_coverage"]) == (0.5, 1)
    assert metrics["inferred_spearman_all"] == pytest.approx(1)


def test_triples_are_scored_from_the_graph(trained, write):
    path = write("t.tsv", "/m/0metal2\t/thing/is_a\t/m/0metal\n/m/0unknown\t/thing/is_a\t/m/0metal\n")
    metrics = trained.evaluate("triples", path)
    assert (metrics["mrr"], metrics["coverage"]) == (1, 0.5)


def test_analogies_are_scored_from_the_graph(trained, write):
    assert (
        trained.evaluate("analogy", write("a.txt", ": x\nOrbit sun ore mine\na b c d\n"))["coverage"] == 0.5
    )
    with pytest.raises(NoVectorError, match="train mpme"):
        trained.evaluate("analogy", write("a.txt", "a b c d\n"))
