"""Keeps the anchors of a user's documents in step with the names, and their `MENTIONS` with the linker."""

from functools import partial
from itertools import chain, tee

from sensegraph.core.batching import batches
from sensegraph.core.progress import counted, log, progress
from sensegraph.core.records import Document
from sensegraph.embeddings.registry import linking_model
from sensegraph.errors import IncompatibleRunError, ResizingError
from sensegraph.graph import documents, runs, streaming
from sensegraph.graph.database import Database
from sensegraph.graph.writing import retraction
from sensegraph.linking.name_matcher import NameMatcher

DOCUMENTS_AT_ONCE = 100
LINKS_AT_ONCE = 10_000


def name_matcher(database: Database) -> NameMatcher:
    """Reads all names of the graph."""
    return NameMatcher(documents.named_entities(database), partial(documents.neighbours, database))


def update_anchors(database: Database, matcher: NameMatcher | None = None) -> None:
    """Searches the documents again if the names have changed, so that the order of loading does not count."""
    if not documents.exist(database):
        return
    matcher = name_matcher(database) if matcher is None else matcher
    if due := documents.unmatched(database, matcher.digest):
        log.info("The names have changed, so %s documents are searched again", f"{len(due):,}")
        for titles in batches(counted("find names", due, " documents"), DOCUMENTS_AT_ONCE):
            documents.match_again(database, titles, matcher.digest, matcher.anchored)
        retraction.prune_mined(database)


def update_mentions(database: Database, all: bool = True) -> None:
    """Writes the `MENTIONS` edges that are due, if the linker is trained.

    A refresh keeps the vectors comparable, so it outdates no edges. Without `all`, only the documents that
    have been linked before are linked.
    """
    vectors = runs.live(database, linking_model()) if documents.exist(database) else None
    if not vectors:
        return
    ranker = runs.live(database, "linker")
    since = runs.since(vectors)
    version = documents.LinkerVersion(f"{since} {ranker.id if ranker else ''}".strip(), vectors.created)
    if not (due := documents.unlinked(database, version, all)):
        return
    from sensegraph.linking import service
    from sensegraph.linking.linker import Linker

    try:
        linker = Linker(database).checked()
    except (IncompatibleRunError, ResizingError) as error:
        log.warning("The documents are left for the next training to link. %s", error)
        return
    log.info("Linking %s documents", f"{len(due):,}")
    stored, ahead = tee(chain.from_iterable(streaming.articles_titled(database, due)))
    results = linker.scored(Document(article.text) for _, article in ahead)
    linked = (
        (article.title, digest, service.links(article.text, scored))
        for (digest, article), scored in zip(stored, results, strict=True)
    )
    with progress("link documents", len(due), " documents") as advance:
        for batch in batches(linked, LINKS_AT_ONCE, lambda each: len(each[2]) + 20):
            documents.write_mentions(database, batch, version)
            advance(len(batch))
