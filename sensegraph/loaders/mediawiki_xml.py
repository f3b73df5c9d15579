"""Reads articles, redirects and infobox triples from MediaWiki's XML dumps."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from sensegraph.core import keys
from sensegraph.core.batching import batches
from sensegraph.core.records import Article, Page, Redirect, Triple
from sensegraph.loaders import infoboxes, wikitext
from sensegraph.loaders.files import BLOCK_LENGTH, BadLine, InputFile, try_parse
from sensegraph.loaders.mediawiki_dump import Dump, RawPage

T = TypeVar("T")

# Each language has its own word after the `#`. So any word counts on a page with a <redirect> element, and
# only the English one in old dumps, which have no such element.
_REDIRECT = re.compile(r"\s*+#\s*+(\w++)\s*+:?\s*+\[\[([^\]|]+)")


def is_xml(beginning: str) -> bool:
    return beginning.startswith(("<?xml", "<mediawiki", "<!"))


def read_pages(file: InputFile) -> Iterator[Page]:
    """Yields the articles and redirects of the main namespace, each at its highest revision."""
    return _read(file, _page)


def read_infobox_triples(file: InputFile) -> Iterator[Triple]:
    """Yields one triple for each link in an infobox, with the link's field as the relation."""
    return _read(file, _triples)


def _read(file: InputFile, parse: Callable[[RawPage], Iterable[T]]) -> Iterator[T]:
    chunks = batches(Dump(file).pages(), BLOCK_LENGTH, lambda page: 100 + len(page.text))
    return file.parse_chunks(partial(_parsed, parse), chunks)


def _parsed(parse: Callable[[RawPage], Iterable[T]], pages: list[RawPage]) -> Iterator[T | BadLine]:
    return try_parse(((page.line, page) for page in pages), parse)


def _page(page: RawPage) -> Iterator[Page]:
    title = keys.title(page.title, page.site.capitalises)
    if (written := _redirect_target(page)) is None:
        parsed = wikitext.parse(page.text, page.site)
        outlinks = tuple(sorted(parsed.outlinks))
        yield Article(title, parsed.text, tuple(parsed.anchors), outlinks, page.revision, parsed.kind)
    elif target := page.site.article_title(written):
        yield Redirect(title, target, page.revision)


def _triples(page: RawPage) -> Iterator[Triple]:
    head = keys.of_title(keys.title(page.title, page.site.capitalises))
    for field, target in infoboxes.links(page.text, page.site):
        if keys.is_storable(relation := f"/infobox/{field}"):
            yield Triple(head, relation, keys.of_title(target))


def _redirect_target(page: RawPage) -> str | None:
    if page.redirect:
        return page.redirect
    match = _REDIRECT.match(page.text)
    return match[2] if match and (page.redirect == "" or match[1].upper() == "REDIRECT") else None
