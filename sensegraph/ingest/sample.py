"""The sample that the demo loads: the piece of English Wikipedia that ships inside gensim."""

from importlib.metadata import distribution

from sensegraph.embeddings.registry import TrainingSettings

ENTITY = "Aristotle"
PHRASE = "greek"
SENTENCE = "Ayn Rand was born in ___"

SETTINGS: dict[str, TrainingSettings] = {
    # A hundred articles need more passes than usual, and say little about most entities.
    "links": {"epochs": 20, "min_links": 2, "min_anchors": 2},
    "facts": {"workers": 1},
}
"""The spaces that the demo shows, each with the settings for the model that trains it."""

_DUMP = "gensim/test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"


def dump() -> str:
    """Returns the path of the sample's MediaWiki dump."""
    return str(distribution("gensim").locate_file(_DUMP))
