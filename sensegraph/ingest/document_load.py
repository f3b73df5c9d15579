"""The part of `load documents` that no other load has: it gives each document its anchors, and links it."""

from collections.abc import Iterable, Iterator

from sensegraph.core.columns import Columns
from sensegraph.core.records import Article, Record
from sensegraph.graph import documents
from sensegraph.graph.database import Database
from sensegraph.linking.documents import name_matcher, update_anchors, update_mentions
from sensegraph.loaders.outcomes import Input

NO_NAMES = (
    "No name of the graph's was found in these documents, so only their words can be trained on. "
    "They are searched again when you load a graph, a table, names or aliases."
)


class DocumentLoad:
    """Holds the graph's names for the length of one load. The constructor reads them."""

    def __init__(self, database: Database) -> None:
        self._database, self._matcher = database, name_matcher(database)
        self._has_anchors = False

    def anchored(self, records: Iterable[Record | Columns]) -> Iterator[Article]:
        """Yields the documents with their anchors."""
        for record in records:
            assert isinstance(record, Article)
            document = self._matcher.anchored(record)
            self._has_anchors |= bool(document.anchors)
            yield document

    def note_written(self, batch: Iterable[Record]) -> None:
        """Marks the documents of a batch as searched for the present names."""
        titles = [each.title for each in batch if isinstance(each, Article)]
        documents.mark_matched(self._database, titles, self._matcher.digest)

    def finish(self, last: Input) -> None:
        """Brings all documents up to date. What the user should know is added to the last input's report."""
        if self._matcher.undecided:
            last.left_out["names that could mean several entities"] += self._matcher.undecided
        if not self._has_anchors:
            last.warnings.append(NO_NAMES)
        update_anchors(self._database, self._matcher)
        update_mentions(self._database)
