"""Turns RDF statements into records, and counts by reason each statement that gives none."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from sensegraph.core import keys
from sensegraph.core.records import Mediator, Name, Title, Triple
from sensegraph.loaders.languages import BEST, Rank, rank, wikis
from sensegraph.loaders.mediawiki_site import site_of
from sensegraph.loaders.rdf import omissions
from sensegraph.loaders.rdf.deferred import Deferred, FallbackName, RedirectBadge, Sitelink
from sensegraph.loaders.rdf.vocabularies import (
    FREEBASE,
    ITEMS,
    WIKIDATA,
    Kind,
    Role,
    is_metadata,
    kind_of,
    relation_of,
    role_of,
)
from sensegraph.loaders.rdf.wikidata_json import REDIRECT_BADGES

Statement = tuple[str, str, str, str | None]
"""(subject, predicate, object, language). The language is "" for a plain literal, and None for a node."""
RdfRecord = Triple | Name | Title | Mediator

_BADGE = ("http://wikiba.se/ontology#badge", "http://wikiba.se/ontology-beta#badge")
_REDIRECT_BADGES = {WIKIDATA + badge for badge in REDIRECT_BADGES}
_INTERMEDIATE = re.compile(r"_:.*|http://[^/]*dbpedia\.org/resource/.*__\d+")
_KEY_ESCAPE = re.compile(r"\$([0-9A-F]{4})")
_TITLE_KEY = re.compile(r"/wikipedia/([\w-]+)_title/(.*)", re.DOTALL)
_WIKIPEDIA_URL = re.compile(r"https?://([\w-]+)\.wikipedia\.org/wiki/(.*)", re.DOTALL)


@dataclass(frozen=True)
class Vocabulary:
    """The rules by which the statements of one file become records."""

    language: str
    """The language of the names and titles to take."""
    file: str
    """The file's name, which keeps its blank nodes apart from those of other files."""
    has_names: bool
    """Whether the file gives Freebase names. If it gives none, a missing name does not imply a mediator."""

    def records(
        self, statements: Iterable[Statement], left_out: Counter[str]
    ) -> Iterator[RdfRecord | Deferred]:
        """Yields the statements' records, and adds the statements that give none to `left_out`.

        Raises ValueError for a key or a name that cannot be stored.
        """
        for subject, run in groupby(statements, itemgetter(0)):
            kind = kind_of(subject)
            if kind == "page":
                yield from self._about_page(subject, run, left_out)
            elif kind == "internal":
                left_out[omissions.NOT_ENTITIES] += sum(1 for _ in run)
            else:
                yield from self._about_entity(subject, kind, run, left_out)

    def _about_entity(
        self, subject: str, kind: Kind, run: Iterable[Statement], left_out: Counter[str]
    ) -> Iterator[RdfRecord | Deferred]:
        """Yields the records for a run of consecutive statements that share a subject."""
        key = self._key(subject, kind)
        labels: list[tuple[str, str]] = []
        titles, types, has_facts, has_claims = [], set(), False, False
        for _, predicate, value, language in run:
            role = role_of(predicate, self.language)
            if language is not None:
                if role == "name" and value.strip():
                    labels.append((language, value))
                elif role in ("key", "title") and (title := self._title_in_key(role, value)):
                    titles.append(title)
                else:
                    left_out[omissions.LITERALS] += 1
            elif role == "type":
                types.add(value)
                left_out[omissions.BOOKKEEPING] += 1
            elif role == "page":
                if title := self._title(value):
                    titles.append(title)
                else:
                    left_out[omissions.OTHER_PAGES] += 1
            elif tail := self._tail(kind, role, predicate, value, left_out):
                has_facts, has_claims = True, has_claims or role == "claim"
                yield Triple(key, relation_of(predicate), tail)
        if labels and (name := self._name(key, labels, left_out)):
            yield name
        if titles:
            left_out[omissions.FURTHER_TITLES] += len(titles) - 1
            yield Title(key, titles[-1])
        elif has_facts and not labels:
            is_compound = has_claims and (types or self.has_names) and f"{FREEBASE}common.topic" not in types
            if (kind == "freebase" and is_compound) or _INTERMEDIATE.fullmatch(subject):
                yield Mediator(key)

    def _about_page(
        self, url: str, run: Iterable[Statement], left_out: Counter[str]
    ) -> Iterator[RdfRecord | Deferred]:
        """Yields the records for a run of statements about a page of Wikipedia or of a sister project."""
        title = self._title(url)
        for _, predicate, value, language in run:
            role = role_of(predicate, self.language)
            if language is not None:
                left_out[omissions.LITERALS] += 1
            elif role in ("sitelink", "topic"):
                if title and (kind := kind_of(value)) not in ("page", "internal"):
                    yield (Sitelink if role == "sitelink" else Title)(self._key(value, kind), title)
                else:
                    left_out[omissions.OTHER_PAGES] += 1
            elif tail := self._tail("page", role, predicate, value, left_out):
                yield Triple(self._key(url, "page"), relation_of(predicate), tail)
            elif title and predicate in _BADGE and value in _REDIRECT_BADGES:
                yield RedirectBadge(title)

    def _tail(self, head: Kind, role: Role, predicate: str, value: str, left_out: Counter[str]) -> str | None:
        """Returns the key of a statement's object if the statement is a fact, and otherwise counts it."""
        if role == "claim" and head in ITEMS:
            if (kind := kind_of(value)) in ITEMS:
                return self._key(value, kind)
            left_out[omissions.NO_ENTITY_AS_VALUE] += 1
        elif role == "bookkeeping" or is_metadata(head, predicate, value):
            left_out[omissions.BOOKKEEPING] += 1
        else:
            return self._key(value, kind_of(value))
        return None

    def _name(
        self, key: str, labels: list[tuple[str, str]], left_out: Counter[str]
    ) -> Name | FallbackName | None:
        """Returns the best of an entity's labels, each a tag and a text. Of two equal ones, the last wins."""
        best: tuple[Rank, str] | None = None
        for tag, text in labels:
            if (fit := rank(self.language, tag)) is None:
                left_out[omissions.OTHER_LANGUAGES] += 1
            elif best is None:
                best = fit, text
            else:
                left_out[omissions.FURTHER_NAMES] += 1
                best = (fit, text) if fit <= best[0] else best
        if best is None:
            return None
        name = keys.name(best[1])
        return Name(key, name) if best[0] == BEST else FallbackName(key, *best[0], name)

    def _key(self, term: str, kind: Kind) -> str:
        """Returns the key of a node. That of an article in our language is its title."""
        if kind == "wikidata":
            return keys.checked(term.removeprefix(WIKIDATA), "id")
        if kind == "freebase":
            return keys.key(term)
        if kind == "page":
            return keys.of_title(title) if (title := self._title(term)) else keys.checked(term, "id")
        return keys.identifier(f"_:{self.file}/{term[2:]}" if kind == "blank" else term)

    def _title(self, url: str) -> str | None:
        """Returns the title in the URL of a Wikipedia article in our language, or else None."""
        article = _WIKIPEDIA_URL.fullmatch(url)
        if not article or article[1] not in wikis(self.language):
            return None
        return site_of(f"{article[1].replace('-', '_')}wiki", self.language).article_title(article[2])

    def _title_in_key(self, role: Role, key: str) -> str | None:
        """Returns the title in a Freebase key if it is of the Wikipedia in our language, or else None."""
        if role == "title":
            return _unescaped(key)
        path = _TITLE_KEY.fullmatch(key)
        return _unescaped(path[2]) if path and path[1] in wikis(self.language) else None


def _unescaped(key: str) -> str:
    """Decodes a Freebase key into a title. Its special characters are `$` and a UTF-16 code unit."""
    return keys.title(joined_surrogates(_KEY_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), key)))


def joined_surrogates(text: str) -> str:
    """Replaces each UTF-16 surrogate pair by the character that it stands for."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16")
