import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from sensegraph import InputError, UsageError
from tests.graph.contents import column

NAMED = '<http://x.org/a> <http://www.w3.org/2000/01/rdf-schema#label> "A"@en .\n'
FACT = "<http://x.org/a> <http://x.org/r> <http://x.org/b> .\n"


def facts(graph):
    return column(graph, "MATCH (a)-[:FACT]->(b) RETURN a.id + b.id")


def test_rows_load_and_replace_only_a_source_that_is_named(graph, tmp_path):
    frame = pd.DataFrame({"source": [1, 2], "target": ["x", "y"], "type": "r"})
    with closing(sqlite3.connect(":memory:")) as database:
        cursor = database.execute("VALUES ('a', 'r', 'b'), ('c', 'r', 'd')")
        assert graph.load("triples", frame, cursor).added == 4
    with pytest.raises(UsageError, match="Say with `source`"):
        graph.load("triples", frame[:1], replace=True)
    assert graph.load("triples", frame, source="python", replace=True).removed == 2
    frame[:1].to_parquet(tmp_path / "gone.parquet")
    assert graph.remove("triples", file=tmp_path / "gone.parquet").removed == 1
    assert facts(graph) == ["2y"]
    with pytest.raises(
        InputError, match=r"row 1: the tail is missing. Nothing was loaded.\n.*skip_bad_lines=True"
    ):
        graph.load("triples", [("a", "r", None)])


def test_the_report_says_what_was_left_out_and_warns_across_files(graph, write):
    report = graph.load("triples", write("1", "# x\nOak\u00a0Town\tr\tb\n"), write("2", "Oak Town\tr\tb\n"))
    assert (report.added, report.left_out) == (2, {"comment lines": 1})
    assert [warning[:12] for warning in report.warnings] == ["2 ids differ"]
    assert graph.load("names", write("3", NAMED + FACT)).left_out == {
        "triples, which `load triples` takes": 1
    }
    with pytest.raises(
        InputError, match=r"holds nothing .* Left out: triples, which `load triples` takes \(1\)"
    ):
        graph.load("names", write("4", FACT))


def test_a_merge_of_two_ids_of_one_source_is_counted(graph, write):
    titles = [("Q1", "Bonnie"), ("Q2", "Clyde"), ("Q3", "Oslo"), ("Q4", "Oslo"), ("Q5", "Oslo")]
    report = graph.load("titles", titles, source="wikidata")
    assert report.merged == 2 and 'Q3 and Q4 as "Oslo"' in report.warnings[0]
    assert graph.load("titles", titles, source="wikidata").merged == 0
    assert graph.load("titles", [("/m/01", "Bonnie")], source="freebase").merged == 0
    report = graph.load("redirects", write("redirects", "Bonnie\tPair\nClyde\tPair\n"), replace=True)
    assert report.merged == 1 and 'Q1 and Q2 as "Pair"' in report.warnings[0]
