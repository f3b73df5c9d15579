import json

import numpy as np
import pytest

from sensegraph import InputError, NoVectorError, UnknownNameError, UsageError
from sensegraph.core.vectors import unit
from sensegraph.graph import resolution
from sensegraph.similarity import exact_search, nearest
from tests import samples

PATTERNS = {
    "links": "(e:Entity) WITH e, e.embedding AS v",
    "text": "(s:Sense)-->(e) WITH e, s.embedding AS v",
    "facts": "(e:Entity) WITH e, e.factEmbedding AS v",
}


def stored(graph, space):
    rows = graph.query(
        f"MATCH {PATTERNS[space]} WHERE v IS NOT NULL RETURN coalesce(e.title, e.id) AS key, v"
    )
    return {row["key"]: np.array(row["v"]) for row in rows}


def by_title(found):
    return {each.title or each.id: each.score for each in found}


def best(vectors, query, space, k, without=()):
    scores = {
        key: 1 / (1 + np.sum((query - v) ** 2))
        if space == "facts"
        else unit(np.stack([query, v])).prod(0).sum()
        for key, v in vectors.items()
        if key not in without
    }
    return pytest.approx({key: scores[key] for key in sorted(scores, key=scores.get)[-k:]}, abs=1e-4)


@pytest.mark.parametrize("space", PATTERNS)
def test_several_names_an_analogy_and_a_vector_are_searched_from_as_the_formula_says(trained, space):
    vectors, names = stored(trained, space), ["Metal 2", "River 3", "Metal 4"]
    a, b, c = (vectors[n] / (1 if space == "facts" else np.linalg.norm(vectors[n])) for n in names)
    assert by_title(trained.nearest(names[:2], 5, space)) == best(vectors, (a + b) / 2, space, 5, names[:2])
    analogy = trained.nearest(names[:2], 5, space, minus=names[2])
    assert by_title(analogy) == best(vectors, a + b - c, space, 5, names)
    assert [each.title for each in analogy.entities] == names
    for found in (trained.nearest(a, 5, space), trained.nearest(vector=list(a), k=5, space=space)):
        assert by_title(found) == best(vectors, a, space, 5)


@pytest.mark.parametrize("space", PATTERNS)
def test_vectors_and_similarity_are_those_of_the_stored_vectors(trained, space):
    vectors, names = stored(trained, space), ["River 3", "Metal 2", "River 3"]
    found = trained.vectors(names[0], names[1:], space=space)
    assert found.dtype == np.float32 and found == pytest.approx(np.stack([vectors[name] for name in names]))
    score = trained.similarity("River 3", "Metal 2", space).score
    assert {"Metal 2": score} == best({"Metal 2": vectors["Metal 2"]}, vectors["River 3"], space, 1)


def test_similarity_says_what_two_entities_share(trained, run):
    found = trained.similarity("Metal 2", "Metal 3")
    assert (found.linked, found.shared_count, found.a.title) == (True, 6 + 2, "Metal 2")
    assert {each.id: each.relations for each in found.shared[:2]} == {
        "/m/0metal": ["/thing/is_a"],
        "/m/0metal_science": ["/thing/studied_in"],
    }
    apart = trained.similarity("Metal 2", "River 3")
    assert (apart.linked, apart.shared) == (False, []) and apart.score < found.score
    assert "studied in" in run("similarity", "Metal 2", "Metal 3").stdout
    assert json.loads(run("similarity", "Metal 2", "Metal 3", "--json").stdout)["score"] == found.score


def test_a_printed_vector_can_be_searched_from(trained, run):
    vector = run("vectors", "Metal 2").stdout.split("\t")[1]
    [found] = json.loads(run("nearest", f"--vector={vector}", "-k", 1, "--json").stdout)
    assert (found["title"], found["score"]) == ("Metal 2", pytest.approx(1, abs=1e-4))
    [row] = json.loads(run("vectors", "Obscure rock", "--json").stdout)
    assert row["inferred"] and row["vector"] == trained.vectors("Obscure rock")[0].tolist()


@pytest.mark.parametrize("tried_first", [0, 1000])
@pytest.mark.parametrize(
    ("options", "topic"),
    [
        ({"having": "is a=/m/0river"}, "River"),
        ({"having": ["/thing/is_a = m.0river", "STUDIED_IN"]}, "River"),
        ({"linked_with": "Planet 5"}, "Planet"),
        ({"linked_with": ["/m/0planet", "Planet 5"], "having": "is a"}, "Planet"),
    ],
)
def test_a_filter_gives_the_k_nearest_that_pass_however_far(
    trained, monkeypatch, options, topic, tried_first
):
    monkeypatch.setattr(nearest, "TRIED_FIRST", tried_first)
    vectors = stored(trained, "links")
    passing = {key: v for key, v in vectors.items() if key.startswith(topic) and key != "Planet 5"}
    assert by_title(trained.nearest("Metal 2", 4, **options)) == best(passing, vectors["Metal 2"], "links", 4)
    assert len(trained.nearest("Metal 2", 100, **options)) == len(passing)


def test_a_filter_can_ask_for_the_tail_of_a_fact_or_pass_nothing(trained):
    found = trained.nearest("Metal 2", space="facts", having="^is a")
    assert {each.id for each in found} == {"/m/0metal", "/m/0river", "/m/0planet"}
    assert trained.nearest("Metal 2", having="is a=Metal 3") == []
    with pytest.raises(UnknownNameError, match="No relation") as caught:
        trained.nearest("Metal 2", having="studied=Metal 3")
    assert caught.value.suggestions == ["studied in"]


@pytest.mark.parametrize("name", ["Furnace", "Metal 3"])
def test_the_nearest_words_of_a_word_or_an_entity_are_of_its_topic(trained, name):
    found = trained.nearest(name, 5, "words")
    own = {"mercury", *samples.TOPICS["Metal"].split(), *(f"metal{n}" for n in range(8))} - {name.lower()}
    assert len(found) == 5 and {each.name for each in found} <= own
    assert trained.query(trained.nearest_cypher(name, 5, "words")) == list(map(vars, found))


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"minus": "Venus"},
        {"name": "Venus", "minus": "Venus"},
        {"name": "Venus", "file": "names.txt"},
        {"name": ["Venus", None, 3]},
        {"name": ["Venus"] * 1001},
        {"name": "ore", "space": "words", "having": "is a"},
        *({"vector": v} for v in ([1, 2], [0] * 24, [np.nan] * 24, [1e30] * 24, np.ones((2, 12)), ["x"], [])),
    ],
)
def test_misuse_is_refused(trained, arguments):
    with pytest.raises(UsageError):
        trained.nearest(**arguments)


@pytest.mark.parametrize("is_exact", [True, False])
@pytest.mark.parametrize(
    "options", [{}, {"space": "facts"}, {"minus": "River 2"}, {"linked_with": "River 2"}, {"space": "words"}]
)
def test_a_file_is_answered_as_its_names_are_one_by_one(trained, write, monkeypatch, options, is_exact):
    monkeypatch.setattr(exact_search, "is_quicker", lambda *_: is_exact)
    monkeypatch.setattr(nearest, "LINES_AT_ONCE", 2)
    names = ["Metal 2", "Obscur rock", "Obscure rock", "quicksilver", "Metal 2"]
    found = list(trained.nearest(file=write("names", "\n".join(names)), k=3, **options))
    assert [(each.line, each.query) for each in found] == list(enumerate(names, 1))
    assert "Obscure rock" in found.pop(1).error
    for each in found:
        alone = trained.nearest(each.query, 3, **options)
        assert (each.entity, each.inferred, each.error) == (alone.entities[0], alone.inferred, None)
        assert by_title(each.neighbours) == pytest.approx(by_title(alone), abs=1e-4)


def test_a_name_that_is_subtracted_from_itself_fails_alone(trained, write):
    same, other = trained.nearest(file=write("names", "Metal 2\nRiver 3\n"), minus="Metal 2")
    assert "zero" in same.error and len(other.neighbours) == 10


@pytest.mark.parametrize("space", PATTERNS)
def test_the_pasted_query_is_short_and_gives_the_same_list(trained, space):
    query = trained.nearest_cypher("Metal 2", 4, space)
    assert len(query.splitlines()) <= 6
    assert trained.query(query) == list(map(vars, trained.nearest("Metal 2", 4, space)))


@pytest.mark.parametrize(
    "content",
    [
        'Name\r\n"Metal 2"\r\n\r\n River 3 \r\n',
        "\ufeffOur entities;;\nentity;;\nMetal 2;;\n;;\nRiver 3;;\n",
        "# a remark\nmetal_2\t\n/m/0river3".encode("utf-16"),
    ],
)
def test_a_file_of_names_may_come_from_a_spreadsheet(trained, run, write, content):
    rows = json.loads(run("nearest", "--file", write("names", content), "--json").stdout)
    assert [(row["entity"]["title"], len(row["neighbours"])) for row in rows] == [
        ("Metal 2", 10),
        ("River 3", 10),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [("\n", "no name"), ("a\nb\tc\n", "line 2.*columns"), ("Name;year\na;1\n", "line 1.*columns")],
)
def test_a_file_without_a_column_of_names_is_refused(trained, write, content, message):
    with pytest.raises(InputError, match=message):
        trained.nearest(file=write("names", content))


@pytest.mark.parametrize("seed", range(20))
def test_the_top_of_each_row_is_that_of_a_sort(seed):
    random = np.random.default_rng(seed)
    values, k = (
        random.integers(0, 500, (3, random.integers(1, 3000))).astype(np.float32),
        random.integers(1, 12),
    )
    columns, found = exact_search._top(values, k)
    assert np.array_equal(np.sort(found), np.sort(values)[:, -k:])
    assert np.array_equal(np.take_along_axis(values, columns, axis=1), found)
    assert all(len(set(row)) == len(row) for row in columns.tolist())


def test_a_table_on_disk_gives_the_same_answers(trained, write, request):
    path = write("names", "Metal 2\nRiver 3\n")
    in_memory = [by_title(each.neighbours) for each in trained.nearest(file=path)]
    request.getfixturevalue("small_chunks")
    request.getfixturevalue("monkeypatch").setattr("sensegraph.core.array_cache.SMALL_CHUNKS", 0)
    for each, expected in zip(trained.nearest(file=path), in_memory, strict=True):
        assert by_title(each.neighbours) == pytest.approx(expected, abs=1e-5)


def test_a_graph_of_facts_alone_uses_its_one_space(graph, run, write, tmp_path):
    graph.load("triples", write("facts", samples.topical_triples()))
    graph.load("names", [("/m/0metal1", "=Tin"), ("/m/0metal2", "Red gold")])
    with pytest.raises(NoVectorError, match="train transfer"):
        graph.nearest("Red gold")
    graph.train(**samples.QUICK)
    found = graph.nearest("Red gold", 3)
    assert found == graph.nearest("Red gold", 3, "facts") and "only 2 facts" in found.warnings[0]
    assert run("nearest", "Red gold").exit_code == run("export", tmp_path / "v.tsv").exit_code == 0
    assert graph.similar(2).space == graph.similarity("Red gold", "=Tin").space == "facts"
    assert graph.related("Red gold", 1)[0].id.startswith("/m/0metal")
    assert graph.search("gold")[0].name == "Red gold"
    header, *rows = (tmp_path / "v.metadata.tsv").read_text().splitlines()
    assert header == "name\tkey" and len(rows) == len((tmp_path / "v.tsv").read_text().splitlines())
    assert {"Red gold\t/m/0metal2", "'=Tin\t/m/0metal1", "/m/0river\t/m/0river"} <= set(rows)
    with pytest.raises(NoVectorError, match="--space facts"):
        graph.nearest("Red gold", space="links")


@pytest.mark.parametrize("space", ["links", "words"])
def test_of_many_unknown_names_only_the_first_is_searched_for(trained, monkeypatch, space):
    close, searched = resolution.close, []
    monkeypatch.setattr(resolution, "close", lambda db, name: searched.append(name) or close(db, name))
    with pytest.raises(UnknownNameError, match='"Qq0"'):
        trained.nearest(["Metal 1", *(f"Qq{number}" for number in range(20))], space=space)
    assert searched == ["Qq0"]
