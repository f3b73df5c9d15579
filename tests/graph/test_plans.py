import pytest

from sensegraph import cypher
from tests import samples


def operators(plan):
    return [plan["operatorType"], *(name for child in plan.get("children", ()) for name in operators(child))]


@pytest.mark.slow
def test_no_batched_query_scans_while_index_statistics_are_stale(graph, write):
    """One scan for each row of a batch makes a load quadratic."""
    names = [f"load/{path.stem}" for path in (cypher.FOLDER / "load").glob("*.cypher")]
    names += [
        *(f"lookup/{name}" for name in ("entities", "described", "evidence", "other_senses", "passages")),
        *("infer/evidence", "infer/relations", "similar/write"),
        *(f"predict/{name}" for name in ("known", "stored", "write")),
        *(f"search/{name}" for name in ("phrases", "linked", "candidates")),
        *(
            f"publish/{label}_vectors"
            for label in ("entity", "sense", "word", "relation", "sentence", "fact")
        ),
        "stream/titled",
        "lookup/aliases",
        *(f"documents/{name}" for name in ("neighbours", "mark_matched", "write_mentions")),
        *(f"native/{name}" for name in ("relationships", "entity_vectors", "write_vectors")),
        *(f"publish/{label}_clear" for label in ("entity", "sense", "word", "relation", "sentence")),
        "publish/word_counts",
        "paths/shortest",
        "paths/edges",
        "paths/joined",
        "stream/relation_labels",
        "publish/link_probabilities",
        *(f"link/{path.stem}" for path in (cypher.FOLDER / "link").glob("*.cypher")),
    ]

    def scanning():
        graph.query("CALL db.clearQueryCaches()")
        with graph._database().session() as session:
            plans = {
                name: session.result(f"EXPLAIN {cypher.text(name)}", {}).consume().plan for name in names
            }
        return [name for name, plan in plans.items() if any("Scan" in each for each in operators(plan))]

    graph.load("links", write("links.tsv", "A\tB\n"))
    graph.query("CALL db.prepareForReplanning()")
    graph.load("triples", write("facts.tsv", "".join(f"a{n}\tlikes\tb{n}\n" for n in range(2000))))
    assert names and scanning() == []


@pytest.mark.parametrize("label", ["entity", "sense", "word", "relation", "sentence"])
def test_a_page_of_holders_is_read_in_the_order_of_an_index(prepared, label):
    """A scan or a sort for each page would make write-back quadratic."""
    with prepared(samples.load_topics)._database().session() as session:
        given = {"after": "", "size": 9, "first": 8, "property": "embedding"}
        plan = session.result(f"EXPLAIN {cypher.text(f'publish/{label}_holders')}", given).consume().plan
    assert [each for each in operators(plan) if each.startswith(("Sort", "Top")) or "Scan" in each] == []
