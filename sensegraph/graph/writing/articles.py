"""Reads, writes and deletes `Article` nodes, together with their outlinks."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from itertools import filterfalse
from typing import Any

from sensegraph.core import keys
from sensegraph.core.entity_kinds import DOCUMENT
from sensegraph.core.records import Anchor, Article
from sensegraph.graph.writing import edges, mentions
from sensegraph.graph.writing.transaction import WriteTransaction
from sensegraph.text import phrases

HELD_OUT_ONE_IN = 20


def is_held_out(title: str) -> bool:
    """Returns whether the article is set aside for the linker and the gate. It depends only on the title."""
    return int.from_bytes(hashlib.sha256(title.encode()).digest()[:8]) % HELD_OUT_ONE_IN == 0


def as_stored(article: Article) -> Article:
    """Returns the article with its language reduced to what its mentions depend on.

    The functions below take articles in this form.
    """
    text = article.text
    anchors = filterfalse(str.isascii, [text[start:end] for start, end, _ in article.anchors])
    return article._replace(language=phrases.mention_language(anchors, article.language))


def digest(article: Article, source: str) -> str:
    """Returns a hash of an article and its source, since the outlinks' claims name the source."""
    content = [article.title, article.text, article.anchors, article.outlinks, article.revision]
    content += filter(None, (article.kind, article.language, article.name))
    return hashlib.sha256(json.dumps([source, content], check_circular=False).encode()).hexdigest()[:32]


def read(tx: WriteTransaction, titles: list[str]) -> dict[str, Article]:
    """Returns the stored articles with these titles, as they were loaded."""
    found = {}
    rows = tx.statements.rows("load/read_articles", titles=titles)
    for title, text, *others, targets, starts, ends, anchored in rows:
        anchors, outlinks = tuple(map(Anchor, starts, ends, anchored)), sorted(map(keys.target, targets))
        found[title] = Article(title, text, anchors, tuple(outlinks), *others)
    return found


def delete(tx: WriteTransaction, titles: list[str]) -> mentions.AnchorCounts:
    """Deletes articles and their outlinks. Returns their anchors, to be subtracted from the mentions."""
    anchors: mentions.AnchorCounts = Counter()
    for nodes, text, language, *spans in tx.statements.rows("load/delete_articles", titles=titles):
        tx.maybe_orphaned.update(nodes)
        anchors.update(mentions.count_anchors(text, zip(*spans, strict=True), language))
    return anchors


def add(tx: WriteTransaction, articles: Sequence[tuple[Article, list[str]]]) -> mentions.AnchorCounts:
    """Writes articles and their outlinks. Returns their anchors, for the caller to add to the mentions.

    Each article comes with a list of sources, and its content is that of the last.
    """
    nodes = tx.locate_or_create(keys.of_title(article.title) for article, _ in articles)
    if nodes and tx.is_lean:
        tx.statements.rows("load/write_out_outlinks", nodes=list(nodes.values()))
    tx.statements.rows("load/write_articles", articles=[properties(*each) for each in articles])
    anchors: mentions.AnchorCounts = Counter()
    claims = []
    for article, sources in articles:
        anchors.update(mentions.count_anchors(article.text, article.anchors, article.language))
        for key in map(keys.of_target, article.outlinks):
            claims.append(edges.claim(sources[-1], keys.of_title(article.title), key, True))
    edges.add_links(tx, claims)
    return anchors


def properties(article: Article, sources: list[str]) -> dict[str, Any]:
    """Returns the properties of an article's node."""
    own = {"id": article.title.removeprefix(keys.DOCUMENT_PREFIX), "name": article.name}
    return {
        **(own if article.kind == DOCUMENT else {}),
        "title": article.title,
        "text": article.text,
        "revision": article.revision,
        "kind": article.kind,
        "mentionLanguage": article.language or None,
        "heldOut": is_held_out(article.title),
        "anchorStarts": [anchor.start for anchor in article.anchors],
        "anchorEnds": [anchor.end for anchor in article.anchors],
        "anchorTargets": [anchor.target for anchor in article.anchors],
        "sources": sources,
        "digest": digest(article, sources[-1]),
    }
