"""Writes and retracts articles and redirects.

Each source has one version of a title's page, and the graph shows the winner: the higher revision, then a
redirect over an article, then an article with text over one without, then the source whose name sorts last.
A version that differs from the winner is kept as an `OutrankedPage`, in case the winner is retracted.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Mapping, Sequence
from typing import Any

from sensegraph.core import keys
from sensegraph.core.records import Anchor, Article, Page, Redirect
from sensegraph.graph.writing import articles, mentions
from sensegraph.graph.writing.entity_resolution import repoint
from sensegraph.graph.writing.transaction import WriteTransaction

Versions = dict[str, Page]
"""The versions of one title's page, by source."""
_OPTIONAL = ("language", "name")
"""The fields that an outranked page stores only if it has them."""


def write(tx: WriteTransaction, pages: Sequence[Page], source: str, overwrite: Container[str] = ()) -> int:
    """Stores pages as this source's versions, and returns how many changed what the graph shows.

    A page replaces its source's earlier version, unless that ranks higher or is the same article with its
    text. If the title is in `overwrite`, it always does.
    """
    if not pages:
        return 0
    best = {page.title: _as_stored(page) for page in sorted(pages, key=_rank)}
    stored = _stored(tx, best)
    incoming = [page for title, page in best.items() if not _is_stored(page, source, stored.get(title))]
    before = _versions(tx, [stored[page.title] for page in incoming if page.title in stored])
    after = {}
    for page in incoming:
        own = before[page.title].get(source)
        if own is None or (page != own and (page.title in overwrite or _supersedes(page, own))):
            after[page.title] = before[page.title] | {source: page}
    return _apply(tx, stored, before, after)


def retract(tx: WriteTransaction, titles: Collection[str], source: str | None) -> set[str]:
    """Removes one source's versions, or all if `source` is None. Returns the titles that had one."""
    stored = _stored(tx, titles)
    before = _versions(tx, list(stored.values()))
    after = {
        title: {by: page for by, page in versions.items() if source not in (None, by)}
        for title, versions in before.items()
        if source is None or source in versions
    }
    tx.maybe_orphaned.update(tx.locate(map(keys.of_title, after)).values())
    _apply(tx, stored, before, after)
    return set(after)


def _as_stored(page: Page) -> Page:
    return articles.as_stored(page) if isinstance(page, Article) else page


def _rank(page: Page) -> tuple[int, bool]:
    return page.revision, isinstance(page, Redirect)


def _supersedes(page: Page, earlier: Page) -> bool:
    if isinstance(page, Article) and isinstance(earlier, Article) and not page.text:
        return page.revision >= earlier.revision and page != earlier._replace(
            text="", anchors=(), language=""
        )
    return _rank(page) >= _rank(earlier)


def _stored(tx: WriteTransaction, titles: Collection[str]) -> dict[str, Any]:
    return {row["title"]: row for row in tx.statements.rows("load/read_pages", titles=list(titles))}


def _is_stored(page: Page, source: str, stored: Any) -> bool:
    """Returns whether this source's page is already the winner, unchanged.

    This saves reading the article back when a file is loaded again.
    """
    if stored is None or (*_rank(page), source) != (
        stored["revision"],
        stored["redirect"],
        stored["sources"][-1],
    ):
        return False
    content: str = stored["content"]
    return content == (page.target if isinstance(page, Redirect) else articles.digest(page, source))


def _versions(tx: WriteTransaction, stored: list[Any]) -> dict[str, Versions]:
    """Reads all the versions of these stored pages, by title."""
    versions: dict[str, Versions] = defaultdict(dict)
    if not stored:
        return versions
    whole = articles.read(tx, [row["title"] for row in stored if not row["redirect"]])
    for title, revision, redirect, sources, content in stored:
        page = Redirect(title, content, revision) if redirect else whole[title]
        versions[title] = dict.fromkeys(sources, page)
    for source, text in tx.statements.rows("load/read_outranked", titles=list(versions)):
        page = _parsed(text)
        versions[page.title][source] = page
    return versions


def _serialised(page: Page) -> str:
    fields = {name: value for name, value in page._asdict().items() if value or name not in _OPTIONAL}
    return json.dumps(fields, ensure_ascii=False)


def _parsed(text: str) -> Page:
    fields = json.loads(text)
    if "target" in fields:
        return Redirect(**fields)
    anchors = tuple(map(Anchor._make, fields["anchors"]))
    return Article(**fields | {"anchors": anchors, "outlinks": tuple(fields["outlinks"])})


def _winner(versions: Versions) -> tuple[Page | None, list[str]]:
    """Returns the winning version, and the sources that tie for its rank. It is the last source's version."""
    ranks = {
        by: (*_rank(page), isinstance(page, Article) and bool(page.text)) for by, page in versions.items()
    }
    top = max(ranks.values(), default=None)
    sources = sorted(source for source, rank in ranks.items() if rank == top)
    return (versions[sources[-1]] if sources else None), sources


def _apply(
    tx: WriteTransaction,
    stored: Mapping[str, Any],
    before: Mapping[str, Versions],
    after: Mapping[str, Versions],
) -> int:
    """Stores the versions in `after`, and returns for how many titles the winner or its sources changed."""
    replaced: list[Page] = []
    winners: list[tuple[Page, list[str]]] = []
    new_sources, outranked, changed = [], [], 0
    for title, versions in after.items():
        # The stored winner is not worked out again, since earlier releases did not rank pages by their text.
        old_sources = stored[title]["sources"] if title in stored else []
        old = before[title][old_sources[-1]] if old_sources else None
        new, sources = _winner(versions)
        changed += (old, old_sources) != (new, sources)
        if old != new or (isinstance(new, Article) and old_sources[-1] != sources[-1]):
            replaced += [old] if old else []
            winners += [(new, sources)] if new else []
        elif sources != old_sources:
            new_sources.append({"title": title, "sources": sources})
        outranked += [
            [title, source, isinstance(page, Redirect), _serialised(page)]
            for source, page in versions.items()
            if page != new
        ]
    tx.statements.rows("load/set_page_sources", pages=new_sources)
    tx.statements.rows(
        "load/write_outranked", titles=[title for title in after if before[title]], pages=outranked
    )
    _replace(tx, replaced, winners)
    return changed


def _replace(tx: WriteTransaction, replaced: list[Page], winners: list[tuple[Page, list[str]]]) -> None:
    """Deletes the former winners and writes the new ones, updating entities and mentions to match."""
    lost = articles.delete(tx, [page.title for page in replaced if isinstance(page, Article)])
    redirects = [{**page._asdict(), "sources": by} for page, by in winners if isinstance(page, Redirect)]
    tx.statements.rows("load/write_redirects", redirects=redirects)
    pointers: dict[str, str | None] = {
        keys.of_title(page.title): None for page in replaced if isinstance(page, Redirect)
    }
    pointers.update({keys.of_title(row["title"]): keys.of_title(row["target"]) for row in redirects})
    repoint(tx, pointers)
    anchors = articles.add(tx, [(page, by) for page, by in winners if isinstance(page, Article)])
    marked = (
        page
        for page in (*replaced, *(page for page, _ in winners))
        if isinstance(page, Article) and page.kind
    )
    tx.unclassified.update(tx.locate(keys.of_title(page.title) for page in marked).values())
    # A newer version keeps most of its anchors, whose mentions are then left alone.
    anchors.subtract(lost)
    mentions.recount(tx, Counter({anchor: change for anchor, change in anchors.items() if change}))
