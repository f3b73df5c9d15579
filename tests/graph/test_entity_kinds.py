import json

import pytest

from sensegraph import UnknownNameError
from tests import samples
from tests.graph.contents import column, snapshot

KINDS = "MATCH (e:Entity) WHERE e.kind IS NOT NULL RETURN e.id + ' ' + e.kind"


def marked(title, kind):
    return json.dumps({"title": title, "text": "", "kind": kind}) + "\n"


def test_a_kind_follows_the_page_and_the_title(graph, write):
    graph.load("wikipedia", write("a", samples.article("A", "[[List of x]] [[B (disambiguation)]] [[C]]")))
    before = snapshot(graph)
    graph.load("wikipedia", write("c", marked("C", "disambiguation")))
    graph.load("redirects", write("r", "List of x\tA\n"))
    assert column(graph, KINDS) == ["wiki:B (disambiguation) disambiguation", "wiki:C disambiguation"]
    graph.remove("source", "c", "r")
    assert snapshot(graph) == before and "wiki:List of x list" in column(graph, KINDS)


def test_a_mediator_is_one_until_it_is_named(graph, write):
    dump = write("dump", 'ns:m.01\tns:type.object.name\t"A"@en.\nns:m.02\tns:a.b.c\tns:m.01.\n')
    graph.load("triples", dump)
    graph.load("names", write("names", "/m/02\tB\n"))
    assert column(graph, KINDS) == []
    graph.remove("source", "names")
    assert column(graph, KINDS) == ["/m/02 mediator"]
    graph.remove("source", "dump")
    assert column(graph, "MATCH (n:Entity|Identifier) RETURN 1") == []


@pytest.mark.slow
def test_an_entity_with_a_kind_is_never_offered_but_paths_pass_through_it(prepared, write):
    graph = prepared(samples.load_topics)
    graph.load("sentences", write("sentences", samples.topical_sentences()))
    graph.train(**samples.QUICK)
    [path, *_] = [each for each in graph.paths("Metal 3", "Metal 6") if len(each.entities) > 2]

    def offered():
        return [
            {each.title or each.id for each in found}
            for found in (
                *(graph.nearest("Metal 3", 100, space) for space in ("links", "text", "facts")),
                graph.complete("Metal 3 is a ___", k=100),
                graph.link("Metal 4", [(0, 7)]),
            )
        ]

    hidden = {"Metal 4", path.entities[1].id}
    assert all("Metal 4" in each for each in offered())
    marking = "MATCH (e:Entity) WHERE coalesce(e.title, e.id) IN $keys SET e.kind = 'mediator'"
    graph.query(marking, keys=list(hidden))
    graph.close()
    assert not any(hidden & each for each in offered())
    assert path in graph.paths("Metal 3", "Metal 6")
    with pytest.raises(UnknownNameError, match="only to disambiguation pages and lists"):
        graph.senses("metal4")
