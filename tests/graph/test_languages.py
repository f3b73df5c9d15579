from sensegraph.core.records import Anchor, Article
from sensegraph.graph import schema
from sensegraph.graph.writing.batch import write_batch
from tests.graph.contents import snapshot


def store(graph, source, *articles):
    schema.create(graph._database())
    return write_batch(graph._database(), articles, source)


def test_a_page_is_the_same_whether_or_not_its_file_names_its_language(graph):
    winner, loser = (Article("A", text, (Anchor(0, 1, "B"),), ("B",), len(text)) for text in ("b c", "b"))
    assert [store(graph, "new", winner), store(graph, "old", loser)] == [1, 0]
    before = snapshot(graph)
    assert store(graph, "new", winner._replace(language="en")) == 0
    assert store(graph, "old", loser._replace(language="en")) == 0
    assert snapshot(graph) == before
