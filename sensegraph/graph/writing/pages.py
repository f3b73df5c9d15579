"""Articles and redirects. A title has one page.

The higher revision wins, then a redirect over an article, then the source whose name sorts last.
A source that is loaded again replaces its own page.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from sensegraph import keys
from sensegraph.graph.writing import edges, mentions
from sensegraph.graph.writing.edit import Edit
from sensegraph.graph.writing.identity import repoint
from sensegraph.records import Article, Page, Redirect

HELD_OUT_ONE_IN = 20


def write(edit: Edit, pages: Sequence[Page], source: str) -> int:
    """Returns how many pages changed the graph."""
    if not pages:
        return 0
    best = {page.title: page for page in sorted(pages, key=_rank)}
    stored = {row["title"]: row for row in edit.transaction.rows("load/read_pages", titles=list(best))}
    winners: list[tuple[Page, list[str]]] = []
    seconded = []
    for title, page in best.items():
        old = stored.get(title)
        if old is None or _rank(page) > (old["revision"], old["redirect"]):
            winners.append((page, [source]))
        elif _rank(page) == (old["revision"], old["redirect"]):
            sources = sorted({source, *old["sources"]})
            if source == sources[-1] and _content(page, source) != old["content"]:
                winners.append((page, sources))
            elif sources != old["sources"]:
                seconded.append({"title": title, "sources": sources})
    edit.transaction.rows("load/set_page_sources", pages=seconded)

    replaced = [stored[page.title] for page, _ in winners if page.title in stored]
    _remove_articles(edit, [old["title"] for old in replaced if not old["redirect"]])
    redirects = [{**page._asdict(), "sources": by} for page, by in winners if isinstance(page, Redirect)]
    edit.transaction.rows("load/write_redirects", redirects=redirects)
    pointers: dict[str, str | None] = {
        keys.of_title(old["title"]): None for old in replaced if old["redirect"]
    }
    pointers.update({keys.of_title(row["title"]): keys.of_title(row["target"]) for row in redirects})
    repoint(edit, pointers)
    _add_articles(edit, [(page, by) for page, by in winners if isinstance(page, Article)], source)
    return len(winners) + len(seconded)


def is_held_out(title: str) -> bool:
    return int.from_bytes(hashlib.sha256(title.encode()).digest()[:8]) % HELD_OUT_ONE_IN == 0


def _rank(page: Page) -> tuple[int, bool]:
    return page.revision, isinstance(page, Redirect)


def _content(page: Page, source: str) -> str:
    """An article's digest takes in its source, which its outlinks' claims name."""
    if isinstance(page, Redirect):
        return page.target
    return hashlib.sha256(json.dumps([source, page]).encode()).hexdigest()[:32]


def _remove_articles(edit: Edit, titles: list[str]) -> None:
    removed: mentions.AnchorCounts = Counter()
    for nodes, text, *anchors in edit.transaction.rows("load/take_articles", titles=titles):
        edit.doubtful.update(nodes)
        removed.subtract(mentions.count_anchors(text, zip(*anchors, strict=True)))
    mentions.recount(edit, removed)


def _add_articles(edit: Edit, articles: list[tuple[Article, list[str]]], source: str) -> None:
    edit.nodes(keys.of_title(article.title) for article, _ in articles)
    edit.transaction.rows("load/write_articles", articles=[_properties(*each, source) for each in articles])
    anchors: mentions.AnchorCounts = Counter()
    claims = []
    for article, _ in articles:
        anchors.update(mentions.count_anchors(article.text, article.anchors))
        for target in article.outlinks:
            claims.append(edges.claim(source, keys.of_title(article.title), keys.of_title(target), True))
    edges.add_links(edit, claims)
    mentions.recount(edit, anchors)


def _properties(article: Article, sources: list[str], source: str) -> dict[str, Any]:
    return {
        "title": article.title,
        "text": article.text,
        "revision": article.revision,
        "heldOut": is_held_out(article.title),
        "anchorStarts": [anchor.start for anchor in article.anchors],
        "anchorEnds": [anchor.end for anchor in article.anchors],
        "anchorTargets": [anchor.target for anchor in article.anchors],
        "sources": sources,
        "digest": _content(article, source),
    }
