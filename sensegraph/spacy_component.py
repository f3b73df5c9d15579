"""The spaCy component `sensegraph_linker`, which sets `kb_id` on a document's entities.

spaCy imports this module through an entry point, so `nlp.add_pipe` finds the component by its name.
"""

import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from sensegraph.api import Graph, connect
from sensegraph.core import keys
from sensegraph.core.batching import batches
from sensegraph.core.records import Document, checked_document
from sensegraph.errors import UsageError
from sensegraph.linking import EXPONENT, MIN_SCORE
from sensegraph.results import Link

NIL = "NIL"
"""The `kb_id` of an entity that has no link, as in spaCy's own `entity_linker`."""
LABEL = "ENTITY"
"""The label of the entities that the component detects itself."""
DEFAULTS: dict[str, Any] = {
    "home": None,
    "uri": None,
    "username": None,
    "database": None,
    "method": "ranker",
    "exponent": EXPONENT,
    "min_score": MIN_SCORE,
    "detect": None,
    "labels_discard": ["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"],
    "overwrite": True,
}

Span.set_extension("sensegraph", default=None, force=True)


@Language.factory("sensegraph_linker", default_config=DEFAULTS, assigns=["doc.ents", "token.ent_kb_id"])
class EntityLinker:
    """Links each of a document's entities. `span._.sensegraph` gets the fields of its `Link`.

    spaCy saves the settings with the pipeline, so the password is not among them. It is `NEO4J_PASSWORD`.

    Args:
        nlp: The pipeline. spaCy passes it.
        name: The component's name in the pipeline. spaCy passes it.
        home: As for `connect`.
        uri: As for `connect`.
        username: As for `connect`.
        database: As for `connect`.
        method: As for `Graph.link`.
        exponent: As for `Graph.link`.
        min_score: An entity whose best link scores less than this gets the `kb_id` "NIL".
        detect: Whether to find mentions too, and add those that overlap no entity. By default, they are found
            only if no earlier component has looked for entities.
        labels_discard: Entities with these labels are not linked.
        overwrite: Whether to replace a `kb_id` that an earlier component has set.

    Raises:
        UsageError: The method is unknown, or a number is out of range.

    Example:
        >>> nlp.add_pipe("sensegraph_linker", config={"min_score": 0.5})
        >>> [(entity.text, entity.kb_id_) for entity in nlp("Alan Turing was born in London.").ents]
    """

    def __init__(
        self,
        nlp: Language,
        name: str,
        home: str | None,
        uri: str | None,
        username: str | None,
        database: str | None,
        method: str,
        exponent: float,
        min_score: float,
        detect: bool | None,
        labels_discard: list[str],
        overwrite: bool,
    ) -> None:
        from sensegraph.linking import service  # spaCy imports this module for every pipeline.

        service.check(method, exponent, min_score)
        self.name, self._home = name, home
        self._login = {"uri": uri, "username": username, "database": database}
        self._method, self._exponent, self._min_score = method, exponent, min_score
        self._detect, self._discarded, self._overwrite = detect, set(labels_discard), overwrite
        self._graphs = {os.getpid(): connect(home, **self._login)}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_graphs": {}}

    @property
    def graph(self) -> Graph:
        """The graph that is linked to. Each process has its own, since a forked one cannot share sockets."""
        if (process := os.getpid()) not in self._graphs:
            self._graphs[process] = connect(self._home, **self._login)
        return self._graphs[process]

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        """Yields the documents, linked. A batch shares its queries, and so is quicker than single calls."""
        for docs in batches(stream, batch_size):
            searched = [doc for doc in docs if self._is_searched(doc)]
            given = [(doc, spans) for doc in docs if (spans := self._to_link(doc))]
            found = self._links([_document(doc, spans) for doc, spans in given])
            for (_, spans), links in zip(given, found, strict=True):
                by_offsets = {(link.start, link.end): link for link in links}
                for span in spans:
                    own = (by_offsets[each] for each in _names(span) if each in by_offsets)
                    _annotate(span, max(own, key=lambda link: link.score, default=None))
            for doc, links in zip(searched, self._links([_document(doc) for doc in searched]), strict=True):
                _add_entities(doc, links)
            yield from docs

    def _is_searched(self, doc: Doc) -> bool:
        return not doc.has_annotation("ENT_IOB") if self._detect is None else self._detect

    def _to_link(self, doc: Doc) -> list[Span]:
        """Returns the entities whose `kb_id` is to be set."""
        wanted = (each for each in doc.ents if each.label_ not in self._discarded)
        return [each for each in wanted if self._overwrite or each.kb_id_ in ("", NIL)]

    def _links(self, documents: list[Document]) -> list[list[Link]]:
        from sensegraph.linking import service

        if not documents:
            return []
        scored = self.graph._ready_linker().scored(documents, self._method, self._exponent)
        return [
            service.links(document.text, mentions, self._min_score)
            for document, mentions in zip(documents, scored, strict=True)
        ]


def _document(doc: Doc, spans: list[Span] | None = None) -> Document:
    offsets = [each for span in spans or () for each in _names(span)]
    try:
        return checked_document(doc.text, None if spans is None else offsets)
    except ValueError as error:
        raise UsageError(f"Cannot link that: {error}.") from error


def _names(span: Span) -> list[tuple[int, int]]:
    """Returns the offsets of what an entity may be linked by, unless it is too long to be a name.

    spaCy's English models take in an article or a possessive, as in "the United States" and "Alan Turing's".
    """
    if len(span.text) > keys.MAX_LENGTH:
        return []
    bare = span[int(span[0].lower_ == "the") : len(span) - (span[-1].lower_ in ("'s", "’s", "'", "’"))]
    return [(each.start_char, each.end_char) for each in (span, bare) if len(each)]


def _annotate(span: Span, link: Link | None) -> None:
    for token in span:
        token.ent_kb_id_ = link.id if link else NIL
    # spaCy keeps an extension's value under the span's ids, so those must be as `doc.ents` will give them.
    same = Span(span.doc, span.start, span.end, span.label, kb_id=span[0].ent_kb_id, span_id=span[0].ent_id)
    same._.sensegraph = asdict(link) if link else None


def _add_entities(doc: Doc, links: list[Link]) -> None:
    """Makes an entity of each link that overlaps none. One that ends inside a token takes the whole token."""
    free = {}
    for link in links:
        span = doc.char_span(link.start, link.end, LABEL, alignment_mode="expand")
        if span and not any(token.ent_type for token in span):
            free[span] = link
    doc.set_ents(added := filter_spans(free), default="unmodified")
    for span in added:
        _annotate(span, free[span])
