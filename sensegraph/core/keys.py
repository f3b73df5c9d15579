"""Normalises the titles, ids and names by which entities are referred to.

A *key* is either `wiki:` and a Wikipedia title, or an *identifier*: a Freebase mid or an id of the user's.
The functions that take text as it was written raise ValueError, with the reason, if it is not valid.
"""

import html
import re
import unicodedata
from urllib.parse import parse_qs, unquote

TITLE_PREFIX = "wiki:"
DOCUMENT_PREFIX = "document:"
"""Begins the title under which a user's document is stored. Wikipedia's titles begin with a capital."""
IDENTIFIER_MARK = "#"
"""Begins an anchor's target that is an identifier. No title holds this character."""
MAX_LENGTH = 1000
"""The most characters in a title, id, name or mention.

At four bytes a character, this fits Neo4j's 8 kB index keys.
"""

_FREEBASE = r"(?:<?https?://rdf\.freebase\.com/ns/|ns:)"
_MID = re.compile(rf"(?:/([mg])/|{_FREEBASE}?([mg])[./])([0-9][0-9a-z_]*)>?", re.IGNORECASE)
_FREEBASE_RELATION = re.compile(rf"{_FREEBASE}([\w.]+)>?")
# Release 0.1 stored a URL as a title that begins "Https:", and that spelling still names such a page.
_WIKIPEDIA_URL = re.compile(
    r"(?![A-Z][a-z])\s*<?(?i:(?:https?:)?//)?(?i:(?:[a-z-]+\.){0,2}wikipedia\.org)(?::\d+)?/([^#>]*)"
)
# Data sets leave the ? of a title unescaped, so only one that a parameter follows starts the query.
_QUERY = re.compile(r"\?(?=[\w.-]+=)")
# Chinese and Serbian Wikipedia have the script in place of "wiki", as in /zh-hans/.
_ARTICLE_PATH = re.compile(r"(?:wiki|w/index\.php|zh|sr|[a-z]{2,3}-[a-z]+)/(.+)")
_HTML_ESCAPE = re.compile(r"&#?\w{1,32};")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_QUALIFIER = re.compile(r" \((?:[^()]|\([^()]*\))*\)$")
_UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\udfff]")


def checked(text: str, what: str) -> str:
    """Returns the text if it can be stored as a key or a name. `what` names it in the error."""
    if not text:
        raise ValueError(f"the {what} is empty")
    if len(text) > MAX_LENGTH:
        raise ValueError(f"the {what} has {len(text):,} characters, and the limit is {MAX_LENGTH:,}")
    if _UNPRINTABLE.search(text):
        raise ValueError(f"the {what} {text!r} holds a control character")
    return text


def is_storable(text: str) -> bool:
    """Returns whether `checked` accepts the text."""
    return 0 < len(text) <= MAX_LENGTH and not _UNPRINTABLE.search(text)


def title(written: str, capitalise: bool = True) -> str:
    """Returns the title as MediaWiki stores it.

    URL and HTML escapes are decoded and a `#section` is dropped, which is safe because no title holds either.
    The URL of a Wikipedia article gives the article's title.
    """
    if "/" in written and (url := _WIKIPEDIA_URL.match(written)):
        written = _title_in_url(url[1])
    text = unquote(written)
    if "&" in text:
        text = _HTML_ESCAPE.sub(lambda escape: html.unescape(escape[0]), text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _DIRECTION_MARKS.sub("", text))
    text = " ".join(text.partition("#")[0].replace("_", " ").split()).lstrip(": ")
    # Title case leaves Georgian alone, and ß would become two letters: MediaWiki changes neither.
    if capitalise and len(first := text[:1].title()) == 1:
        text = first + text[1:]
    return checked(text, "title")


def is_wikipedia_url(written: str) -> bool:
    return _WIKIPEDIA_URL.match(written) is not None


def _title_in_url(after_host: str) -> str:
    path, *query = _QUERY.split(after_host, maxsplit=1)
    if titles := parse_qs("".join(query).replace("&amp;", "&")).get("title"):
        return titles[-1]
    if article := _ARTICLE_PATH.fullmatch(path):
        return article[1]
    raise ValueError(f"the Wikipedia URL that ends in {'/' + after_host[-80:]!r} holds no title")


def key(written: str) -> str:
    """Returns the normal form of a key.

    `/m/02mjmr`, `m.02mjmr` and Freebase's URI all become the first. Other identifiers stay as they are,
    even Wikipedia URLs: stored graphs hold those as ids, and RDF tells two languages' articles apart by them.
    """
    if mid := _MID.fullmatch(written):
        return checked(f"/{mid[1] or mid[2]}/{mid[3]}".lower(), "id")
    if written.startswith(TITLE_PREFIX):
        return of_title(title(written.removeprefix(TITLE_PREFIX)))
    return checked(written, "id")


def identifier(written: str) -> str:
    """Returns the normal form of a key that must not be a title."""
    if written.startswith(TITLE_PREFIX):
        raise ValueError(f"expected a mid or another id, found the title {written!r}")
    return key(written)


def relation(written: str) -> str:
    """Returns a relation's id. A Freebase URI becomes a path such as `/film/film/genre`."""
    if freebase := _FREEBASE_RELATION.fullmatch(written):
        written = "/" + freebase[1].replace(".", "/")
    if written.startswith("^"):
        raise ValueError(
            f"the relation {written[:80]!r} starts with ^, which marks a backward step in a path"
        )
    return checked(written, "relation")


def name(written: str) -> str:
    return checked(" ".join(written.split()), "name")


def unqualified(title: str) -> str:
    """Returns the title without its qualifier: "Mercury" for "Mercury (planet)"."""
    return _QUALIFIER.sub("", title)


def of_title(title: str) -> str:
    return TITLE_PREFIX + title


def document_title(path: str) -> str:
    """Returns the title of a document's article, given its source and its id with a slash between."""
    return checked(DOCUMENT_PREFIX + path, "document's id")


def is_document(key: str) -> bool:
    """Returns whether a key is that of a document's own entity."""
    return key.startswith(TITLE_PREFIX + DOCUMENT_PREFIX)


def target(key: str) -> str:
    """Returns a key as an anchor or an outlink has it: a title alone, or an identifier behind a mark."""
    return title_in(key) or IDENTIFIER_MARK + key


def of_target(target: str) -> str:
    """Returns the key that an anchor or an outlink points to."""
    return target[1:] if target.startswith(IDENTIFIER_MARK) else TITLE_PREFIX + target


def title_in(key: str) -> str | None:
    """Returns the title in a `wiki:` key, or None for an identifier."""
    return key.removeprefix(TITLE_PREFIX) if key.startswith(TITLE_PREFIX) else None


def is_mid(key: str) -> bool:
    return _MID.fullmatch(key) is not None
