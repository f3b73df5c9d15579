"""Turns RDF statements into records, in the vocabulary of Freebase, Wikidata, DBpedia or the user."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from sensegraph.core import keys
from sensegraph.core.records import Mediator, Name, Title, Triple
from sensegraph.loaders.mediawiki_site import Site

Statement = tuple[str, str, str, str | None]
"""(subject, predicate, object, language). The language is "" for a plain literal, and None for a node."""
RdfRecord = Triple | Name | Title | Mediator

FREEBASE, FREEBASE_KEY = "http://rdf.freebase.com/ns/", "http://rdf.freebase.com/key/"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_FOAF = "http://xmlns.com/foaf/0.1/"
_ROLES = {
    f"{FREEBASE}type.object.name": "name",
    f"{RDFS}label": "name",
    f"{FREEBASE}type.object.type": "type",
    f"{FREEBASE}type.object.key": "key",
    "http://schema.org/about": "topic",
    f"{_FOAF}primaryTopic": "topic",
    f"{_FOAF}isPrimaryTopicOf": "page",
}
# These describe the database (types, keys, web pages, reviews), not the world.
_BOOKKEEPING = re.compile(
    rf"{FREEBASE}(type|common|freebase|kg|dataworld|pipeline)\.|{FREEBASE_KEY}"
    r"|http://([\w-]+\.)?dbpedia\.org/(ontology|property)/wikiPage"
)
_FACTS = re.compile(
    rf"{FREEBASE}[\w.]+|http://www\.wikidata\.org/prop/direct/(P\d+)"
    r"|http://(?:[\w-]+\.)?dbpedia\.org/(?:ontology|property)/.+"
)
_ITEM = re.compile(r"http://www\.wikidata\.org/entity/(Q\d+)|http://(?:[\w-]+\.)?dbpedia\.org/resource/.+")
KNOWN = re.compile(
    r"http://(rdf\.freebase\.com|www\.wikidata\.org|wikiba\.se|([\w-]+\.)?dbpedia\.org)/"
    r"|https?://[\w-]+\.wikipedia\.org/"
)
"""Matches the subjects that occur in the dumps of Freebase, Wikidata and DBpedia."""
_INTERMEDIATE = re.compile(r"_:.*|http://[^/]*dbpedia\.org/resource/.*__\d+")
_KEY_ESCAPE = re.compile(r"\$([0-9A-F]{4})")


@dataclass(frozen=True)
class Vocabulary:
    """The rules by which the statements of one file become records."""

    language: str
    """The language of the names and titles to take."""
    file: str
    """The file's name, which keeps its blank nodes apart from those of other files."""
    known: bool
    """Whether it is a Freebase, Wikidata or DBpedia dump, of which only items and their facts are kept."""
    has_names: bool
    """Whether the file gives Freebase names. If it gives none, a missing name does not imply a mediator."""

    def role(self, predicate: str) -> str | None:
        """Returns what a predicate gives, such as "fact" or "name", or None if its statements are skipped."""
        return _role(predicate, self.language, self.known)

    def records(self, statements: Iterable[Statement]) -> Iterator[RdfRecord]:
        """Yields the statements' records. Raises ValueError for a key or a name that cannot be stored."""
        for subject, run in groupby(statements, itemgetter(0)):
            if (key := self._key(subject)) is not None:
                yield from self._about(subject, key, run)
            elif title := self._title(subject):
                for _, predicate, value, language in run:
                    if self.role(predicate) == "topic" and language is None and (topic := self._key(value)):
                        yield Title(topic, title)

    def _about(self, subject: str, key: str, run: Iterable[Statement]) -> Iterator[RdfRecord]:
        """Yields the records for a run of consecutive statements that share a subject."""
        names: dict[str, str] = {}
        types, title, has_facts = set(), None, False
        for _, predicate, value, language in run:
            role = self.role(predicate)
            if language is not None:
                if role == "name" and value.strip():
                    names[language.lower()] = value
                elif role == "title":
                    title = _unescaped(value)
                elif role == "key" and value.startswith(prefix := f"/wikipedia/{self.language}_title/"):
                    title = _unescaped(value.removeprefix(prefix))
            elif role == "type":
                types.add(value)
            elif role == "page":
                title = self._title(value) or title
            elif (role == "fact" or (role and not self.known)) and (tail := self._key(value)):
                has_facts = True
                yield Triple(key, _relation(predicate), tail)
        # Wikidata gives a name that all languages share as `mul`.
        if name := names.get(self.language) or names.get("mul") or names.get(""):
            yield Name(key, keys.name(name))
        if title:
            yield Title(key, title)
        elif has_facts and not names:
            is_compound = (
                keys.is_mid(key) and (types or self.has_names) and f"{FREEBASE}common.topic" not in types
            )
            if is_compound or _INTERMEDIATE.fullmatch(subject):
                yield Mediator(key)

    def _key(self, term: str) -> str | None:
        """Returns the key of an RDF term, or None if the term is not an entity."""
        if term.startswith(FREEBASE):
            return keys.key(term) if keys.is_mid(term) else None
        if item := _ITEM.fullmatch(term):
            return keys.checked(item[1] or term, "id")
        if self.known or ".wikipedia.org/" in term:
            return None
        return keys.identifier(f"_:{self.file}/{term[2:]}" if term.startswith("_:") else term)

    def _title(self, url: str) -> str | None:
        """Returns the title in the URL of a Wikipedia article in our language, or else None."""
        site, _, title = url.partition("/wiki/")
        if site.partition("://")[2] != f"{self.language}.wikipedia.org":
            return None
        return Site().article_title(title)


@lru_cache(1 << 16)
def _role(predicate: str, language: str, known: bool) -> str | None:
    if predicate == f"{FREEBASE_KEY}wikipedia.{language}_title":
        return "title"
    if role := _ROLES.get(predicate):
        return role
    return (
        "fact" if not _BOOKKEEPING.match(predicate) and (not known or _FACTS.fullmatch(predicate)) else None
    )


@lru_cache(1 << 16)
def _relation(predicate: str) -> str:
    known = _FACTS.fullmatch(predicate)
    return keys.relation((known and known[1]) or predicate)


def _unescaped(key: str) -> str:
    """Decodes a Freebase key into a title. Its special characters are `$` and a UTF-16 code unit."""
    return keys.title(joined_surrogates(_KEY_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), key)))


def joined_surrogates(text: str) -> str:
    """Replaces each UTF-16 surrogate pair by the character that it stands for."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16")
