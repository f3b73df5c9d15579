"""Streams the pages of a MediaWiki XML dump, without parsing their wikitext."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from xml.parsers import expat

from sensegraph.errors import InputError
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.mediawiki_prefixes import folded
from sensegraph.loaders.mediawiki_site import Site, site_of

MAX_PAGE_LENGTH = 10_000_000
"""The longest page that is read, in characters. Wikipedia's own limit is 2 MB."""
MAX_DEPTH = 50
CHUNK_LENGTH = 1 << 18
OTHER_NAMESPACES, WITHOUT_TEXT = "pages of other namespaces", "pages without wikitext"
_END = re.compile(r"(?<=</mediawiki>)")


@dataclass
class RawPage:
    """A page as the dump has it, with the line on which it starts."""

    line: int
    site: Site
    title: str = ""
    namespace: str | None = None
    redirect: str | None = None
    """The target of the <redirect> element. It is "" if that names none, and None if there is none."""
    revision: int = -1
    text: str = ""


class Dump:
    """A streaming parser for one dump.

    It uses Expat's callbacks because, unlike ElementTree, they know their line number and keep nothing of
    earlier pages.
    """

    def __init__(self, file: InputFile) -> None:
        self._file, self._site = file, Site()
        self._path: list[str] = []
        self._characters: list[str] = []
        self._attributes: dict[str, str] = {}
        self._finished: list[RawPage] = []
        self._page, self._refused = RawPage(0, self._site), False
        self._revision = self._revisions = 0
        self._language, self._found_text = "", False
        self._text: str | None = ""
        self._lines_before = 0
        self._begin()

    def pages(self) -> Iterator[RawPage]:
        """Yields the pages of the main namespace, each at the highest revision whose text is in the dump."""
        with self._file.text() as text:
            try:
                while chunk := text.read(CHUNK_LENGTH) + text.readline(CHUNK_LENGTH):
                    for part in _END.split(chunk) if "</mediawiki>" in chunk else [chunk]:
                        self._feed(part)
                    yield from self._finished
                    self._finished.clear()
                self._parser.Parse(b"", True)
            except expat.ExpatError as error:
                reason = f"the XML is broken or cut short ({expat.ErrorString(error.code)})"
                raise self._error(reason) from error
        yield from self._finished
        if self._file.left_out[WITHOUT_TEXT] and not self._found_text:
            self._file.warnings.append(
                f"No page of {self._file.path} has any text, as in a stub dump. Load a `pages-articles` dump."
            )

    def _begin(self) -> None:
        self._fed, self._ended = 0, False
        self._parser = expat.ParserCreate("utf-8")
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._characters.append
        self._parser.StartDoctypeDeclHandler = self._refuse_doctype

    def _feed(self, part: str) -> None:
        if self._ended and (rest := part.lstrip()).startswith(("<?xml", "<mediawiki")):
            # A new XML document begins here, because the parts of a dump were joined into one stream.
            self._lines_before = self._line() - 1 + part.count("\n", 0, len(part) - len(rest))
            self._begin()
            part = rest
        self._parser.Parse(data := part.encode(errors="surrogateescape"))
        self._fed += len(data)
        if self._fed - self._parser.CurrentByteIndex > MAX_PAGE_LENGTH:
            raise self._error(f"a tag or comment is over {MAX_PAGE_LENGTH:,} bytes long")
        self._check_length()

    def _check_length(self) -> None:
        if sum(map(len, self._characters)) > MAX_PAGE_LENGTH:
            self._characters.clear()
            if not self._refused and self._page.namespace in ("0", None):
                self._refused = True
                self._file.reject(
                    self._page.line or self._line(),
                    f"the page {self._page.title[:80]!r} is over {MAX_PAGE_LENGTH:,} characters long",
                )

    def _line(self) -> int:
        return self._lines_before + self._parser.CurrentLineNumber

    def _error(self, reason: str) -> InputError:
        return InputError(f"{self._file.path} line {self._line()}: {reason}.")

    def _refuse_doctype(self, *_: object) -> None:
        raise self._error(
            "a MediaWiki dump has no DOCTYPE, and the entities that one defines are not expanded"
        )

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if not self._path and name != "mediawiki":
            raise self._error(f"expected a MediaWiki dump, found <{name}>")
        if len(self._path) == MAX_DEPTH:
            raise self._error(f"elements are nested over {MAX_DEPTH} deep")
        self._path.append(name)
        self._characters.clear()
        self._attributes = attributes
        if name == "page":
            self._page, self._refused, self._revisions = RawPage(self._line(), self._site), False, 0
        elif name == "revision":
            self._revision, self._text = 0, ""
            self._revisions += 1
        elif name == "mediawiki":
            self._language = attributes.get("xml:lang", "")
            self._note_language("")
        elif name == "redirect":
            self._page.redirect = attributes.get("title", "")

    def _end(self, name: str) -> None:
        if name == "text":
            self._check_length()
        text, page = "".join(self._characters), self._page
        self._characters.clear()
        match self._path[-2:]:
            case ["page", "title"]:
                page.title = text
            case ["page", "ns"]:
                page.namespace = text.strip()
            case ["revision", "id"]:
                if not re.fullmatch(r"[0-9]{1,18}", text.strip()):
                    raise self._error(f"the revision's id {text[:30]!r} is not a number")
                self._revision = int(text)
            case ["revision", "model"] if text.strip() != "wikitext":
                self._text = None
            case ["revision", "text"] if self._text is not None:
                # A stub dump gives a text's size, and not the text.
                withheld = "deleted" in self._attributes or self._attributes.get("bytes", "0") != "0"
                self._text = text or (None if withheld else "")
            case ["page", "revision"] if self._text is not None and self._revision >= page.revision:
                page.revision, page.text = self._revision, self._text
            case [_, "page"]:
                self._finish(page)
            case ["siteinfo", "dbname"]:
                self._note_language(text.strip())
            case ["siteinfo", "case"]:
                self._site = replace(self._site, capitalises=text.strip() == "first-letter")
            case ["namespaces", "namespace"]:
                self._note_namespace(folded(text))
            case ["mediawiki"]:
                self._ended = True
        self._path.pop()

    def _finish(self, page: RawPage) -> None:
        is_main = page.namespace == "0" or (page.namespace is None and not page.site.in_namespace(page.title))
        if not is_main:
            self._file.left_out[OTHER_NAMESPACES] += 1
        elif self._refused:
            return
        elif page.revision < 0 and not page.redirect:
            self._file.left_out[WITHOUT_TEXT] += 1
        else:
            if self._revisions > 1:
                self._file.left_out["other revisions of a page"] += self._revisions - 1
            self._found_text |= page.revision >= 0
            page.revision = max(page.revision, 0)
            self._finished.append(page)

    def _note_language(self, database: str) -> None:
        if (named := site_of(database, self._language)).language:
            self._site = replace(self._site, language=named.language, subdomain=named.subdomain)

    def _note_namespace(self, name: str) -> None:
        site, number = self._site, self._attributes.get("key")
        if name:
            embedded = site.embedded | {name} if number in ("6", "14") else site.embedded
            self._site = replace(site, namespaces=site.namespaces | {name}, embedded=embedded)
        elif number == "0" and (case := self._attributes.get("case")):
            self._site = replace(site, capitalises=case == "first-letter")
