"""MediaWiki's XML dumps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.parsers import expat

from sensegraph import keys
from sensegraph.errors import InputError
from sensegraph.loaders import wikitext
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.mediawiki_site import Site
from sensegraph.records import Article, Page, Redirect, Triple

# The word after `#` is translated, so only old dumps' English one is trusted without a <redirect> element.
_REDIRECT = re.compile(r"\s*#\s*(\w+)\s*:?\s*\[\[([^\]|]+)")


@dataclass
class _RawPage:
    line: int
    title: str = ""
    namespace: str | None = None
    redirect: str | None = None
    revision: int = -1
    text: str = ""


def is_xml(beginning: str) -> bool:
    return beginning.startswith(("<?xml", "<mediawiki", "<!"))


def read_pages(file: InputFile) -> Iterator[Page]:
    """Articles and redirects of the main namespace, each at its highest revision."""
    for site, title, page in _main_pages(file):
        if (written := _redirect_target(page)) is None:
            parsed = wikitext.parse(page.text, site)
            yield Article(
                title, parsed.text, tuple(parsed.anchors), tuple(sorted(parsed.outlinks)), page.revision
            )
        elif target := site.article_title(written):
            yield Redirect(title, target, page.revision)


def read_infobox_triples(file: InputFile) -> Iterator[Triple]:
    """One triple for each link in an infobox, with the field as its relation."""
    for site, title, page in _main_pages(file):
        for field, target in wikitext.parse(page.text, site).infobox_links:
            if len(relation := f"/infobox/{field}") <= keys.MAX_LENGTH:
                yield Triple(keys.of_title(title), relation, keys.of_title(target))


def _redirect_target(page: _RawPage) -> str | None:
    if page.redirect:
        return page.redirect
    match = _REDIRECT.match(page.text)
    return match[2] if match and (page.redirect == "" or match[1].upper() == "REDIRECT") else None


def _main_pages(file: InputFile) -> Iterator[tuple[Site, str, _RawPage]]:
    dump = _Dump(file)
    for page in dump.pages():
        site = dump.site
        if page.namespace == "0" or (page.namespace is None and not site.in_namespace(page.title)):
            page.revision = max(page.revision, 0)
            try:
                title = keys.title(page.title, site.capitalises)
            except ValueError as error:
                file.reject(page.line, str(error))
            else:
                yield site, title, page


class _Dump:
    """Expat's callbacks. Unlike ElementTree's, they know their line and keep nothing of past pages."""

    def __init__(self, file: InputFile) -> None:
        self.site = Site()
        self._file = file
        self._path: list[str] = []
        self._characters: list[str] = []
        self._finished: list[_RawPage] = []
        self._page = _RawPage(0)
        self._revision, self._text = 0, ""
        self._parser = expat.ParserCreate("utf-8")
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._characters.append
        self._parser.StartDoctypeDeclHandler = self._refuse_doctype

    def pages(self) -> Iterator[_RawPage]:
        with self._file.text() as text:
            try:
                while chunk := text.read(1 << 18):
                    self._parser.Parse(chunk.encode(errors="surrogateescape"))
                    yield from self._finished
                    self._finished.clear()
                self._parser.Parse(b"", True)
            except expat.ExpatError as error:
                raise self._error(
                    f"the XML is broken or cut short ({expat.ErrorString(error.code)})"
                ) from error
        yield from self._finished

    def _error(self, reason: str) -> InputError:
        return InputError(f"{self._file.path} line {self._parser.CurrentLineNumber}: {reason}.")

    def _refuse_doctype(self, *_: object) -> None:
        raise self._error(
            "a MediaWiki dump has no DOCTYPE, and the entities that one defines are not expanded"
        )

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if not self._path and name != "mediawiki":
            raise self._error(f"expected a MediaWiki dump, found <{name}>")
        self._path.append(name)
        self._characters.clear()
        if name == "page":
            self._page = _RawPage(self._parser.CurrentLineNumber)
        elif name == "revision":
            self._revision, self._text = 0, ""
        elif name == "redirect":
            self._page.redirect = attributes.get("title", "")

    def _end(self, _: str) -> None:
        text, page = "".join(self._characters), self._page
        match self._path[-2:]:
            case ["siteinfo", "case"]:
                self.site = Site(self.site.namespaces, text.strip() == "first-letter")
            case ["namespaces", "namespace"] if text.strip():
                self.site = Site(self.site.namespaces | {text.strip().lower()}, self.site.capitalises)
            case ["page", "title"]:
                page.title = text
            case ["page", "ns"]:
                page.namespace = text.strip()
            case ["revision", "id"]:
                if not re.fullmatch(r"[0-9]{1,18}", text.strip()):
                    raise self._error(f"the revision's id {text[:30]!r} is not a number")
                self._revision = int(text)
            case ["revision", "text"]:
                self._text = text
            case ["page", "revision"] if self._revision >= page.revision:
                page.revision, page.text = self._revision, self._text
            case [_, "page"]:
                self._finished.append(page)
        self._path.pop()
