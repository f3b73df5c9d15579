import pytest

from sensegraph import InputError, UsageError
from tests.graph.contents import column

FACTS = """a /film/film/genre x
b /film/film/genre x
a /film/film/sequel b
a /film/film/sequel b
c /film/film/genre x
a /filmography/entry d
d P31 e
""".replace(" ", "\t")


def facts(graph):
    return column(graph, "MATCH (a)-[:FACT]->(b) RETURN a.id + b.id")


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"relations": "/film"}, ["ab", "ax", "bx", "cx"]),
        ({"relations": ["film.film.sequel,P31", "P3"]}, ["ab", "de"]),
        ({"relations": "*/genre"}, ["ax", "bx", "cx"]),
        ({"min_degree": 2}, ["ab", "ad", "ax", "bx"]),
        ({"min_degree": 3}, ["ax"]),
        ({"relations": "/film", "min_degree": 2}, ["ab", "ax", "bx"]),
    ],
)
def test_a_selection_counts_distinct_facts_across_files(graph, write, options, kept):
    lines = FACTS.splitlines(keepends=True)
    report = graph.load("triples", write("1", "".join(lines[:2])), write("2", "".join(lines[2:])), **options)
    assert facts(graph) == kept and (report.read, report.added) == (7, len(kept))


def test_names_stay_for_what_is_kept_and_a_mediator_for_what_it_joins(graph, write):
    pairs = ["12", "13", "14", "23", "24", "15", "52", "61"]
    lines = [f"ns:m.0{a}\tns:a.b.c\tns:m.0{b}.\n" for a, b in pairs]
    lines += [f'ns:m.0{each}\tns:type.object.name\t"N{each}"@en.\n' for each in "1234"]
    graph.load("triples", write("dump", "".join(sorted(lines))), min_degree=3)
    assert facts(graph) == ["/m/01/m/02", "/m/01/m/05", "/m/05/m/02"]
    assert column(graph, "MATCH (e:Entity) RETURN coalesce(e.kind, e.name)") == ["N1", "N2", "mediator"]


def test_a_selection_that_cannot_apply_is_refused(graph, write):
    with pytest.raises(InputError, match=r"No triple is left.*Nothing was loaded"):
        graph.load("triples", write("facts", FACTS), relations="/music")
    with pytest.raises(UsageError, match="go with `load triples`"):
        graph.load("links", write("links", "A\tB\n"), min_degree=2)
