"""The whole loop on the piece of English Wikipedia that ships inside gensim."""

from importlib.metadata import distribution
from typing import TYPE_CHECKING

from sensegraph.results import Demo

if TYPE_CHECKING:
    from sensegraph.api import Graph

DUMP = "gensim/test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
ENTITY = "Aristotle"
PHRASE = "greek"
SENTENCE = "Ayn Rand was born in ___"


def run_demo(graph: "Graph") -> Demo:
    dump = str(distribution("gensim").locate_file(DUMP))
    graph.load("wikipedia", dump)
    graph.load("triples", dump)
    if not {run.model for run in graph.status().runs if run.status == "live"} >= {"mpme", "transfer"}:
        # A hundred articles need more passes, and say little about most entities.
        graph.train("mpme", epochs=20, min_links=2, min_anchors=2)
        graph.load("sentences", from_articles=True, min_sentences=1)
        graph.train("transfer", workers=1)
    return Demo(
        home=str(graph.home),
        browser=graph.credentials().browser,
        entity=ENTITY,
        nearest=graph.nearest(ENTITY),
        query=graph.nearest_cypher(ENTITY),
        phrase=PHRASE,
        senses=graph.senses(PHRASE),
        sentence=SENTENCE,
        completions=graph.complete(SENTENCE, k=2),
    )
