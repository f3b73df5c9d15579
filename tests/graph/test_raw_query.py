import pytest

from sensegraph import QueryError, cypher
from sensegraph.graph.raw_query import uses_parameter


@pytest.mark.parametrize(
    "writes",
    [
        "CREATE (:Mine)",
        "MATCH (n:Kept) DETACH DELETE n",
        "MATCH (n:Kept) SET n.x = 1 // $read_only",
        "CALL () { CREATE (:Mine) } IN TRANSACTIONS",
        "CREATE INDEX mine FOR (n:Mine) ON n.x",
        "CALL db.createLabel('Mine')",
        "CREATE USER reader SET PASSWORD 'a password'",
    ],
)
def test_a_read_only_query_cannot_write(graph, writes):
    graph.query("CREATE (:Kept)")
    with pytest.raises(QueryError, match=r"read.only|read access mode|not allowed"):
        graph.query(writes, read_only=True)
    assert graph.query("MATCH (n:Kept|Mine) RETURN n", read_only=True) == [{"n": {}}]


def test_the_command_has_a_read_only_flag(graph, run):
    refused = run("query", "CREATE (:Mine)", "--read-only")
    assert refused.exit_code == 1 and "it writes" in refused.stderr
    assert run("query", "CREATE (:Mine {x: $read_only})", "--read-only").exit_code == 2
    assert run("query", "MATCH (n:Mine) RETURN count(n) AS n", "--read-only").stdout.split() == ["n", "0"]


def test_a_query_may_have_a_parameter_of_that_name(graph):
    assert graph.query("CREATE (n:Mine {x: $read_only}) RETURN n.x AS x", read_only=True) == [{"x": True}]


@pytest.mark.parametrize(
    ("text", "uses"),
    [
        ("RETURN $x", True),
        ("RETURN $`x`", True),
        ("RETURN 'http://a', $x", True),
        ("RETURN '\\'', $x", True),
        ("RETURN $xy", False),
        ("RETURN '$x', \"$x\" AS `$x` // $x", False),
        ("RETURN 1 /* a\n$x */", False),
    ],
)
def test_a_parameter_in_a_string_or_a_comment_is_not_used(text, uses):
    assert uses_parameter(text, "x") == uses


@pytest.mark.parametrize("name", ["nearest", "sense_words", "sense_entities", "search", "lookup/nearest"])
def test_an_index_search_asks_for_the_language_in_which_it_is_not_deprecated(name):
    assert next(line for line in cypher.text(name).splitlines() if not line.startswith("//")) == "CYPHER 5"
