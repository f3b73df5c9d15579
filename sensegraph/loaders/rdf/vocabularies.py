"""Says what an IRI means in the dumps of Freebase, Wikidata and DBpedia. Any other IRI is the user's own.

Each answer depends on one statement alone, so a file may mix a dump's terms with the user's in any order.
"""

import re
from functools import lru_cache
from typing import Literal

from sensegraph.core import keys
from sensegraph.loaders.languages import wikis

FREEBASE, FREEBASE_KEY = "http://rdf.freebase.com/ns/", "http://rdf.freebase.com/key/"
WIKIDATA = "http://www.wikidata.org/entity/"
RDF, RDFS = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://www.w3.org/2000/01/rdf-schema#"
OWL, FOAF = "http://www.w3.org/2002/07/owl#", "http://xmlns.com/foaf/0.1/"
_DBPEDIA = r"http://(?:[\w-]+\.)?dbpedia\.org/"
_WIKIBASE = r"http://(?:www\.wikidata\.org|wikiba\.se)/"

Role = Literal["name", "type", "key", "title", "sitelink", "topic", "page", "claim", "bookkeeping", "other"]
"""What a predicate gives. A "claim" is a relation of one of the dumps."""
Kind = Literal["freebase", "wikidata", "dbpedia", "internal", "page", "blank", "own"]
"""What a node is: an item of one of the dumps, another node of theirs, a wiki's page, or the user's."""
ITEMS = ("freebase", "wikidata", "dbpedia")

_ROLES: dict[str, Role] = {
    f"{FREEBASE}type.object.name": "name",
    f"{RDFS}label": "name",
    f"{FREEBASE}type.object.type": "type",
    f"{FREEBASE}type.object.key": "key",
    "http://schema.org/about": "sitelink",
    f"{FOAF}primaryTopic": "topic",
    f"{FOAF}isPrimaryTopicOf": "page",
}
# These describe the database (types, keys, web pages, reviews), not the world.
_BOOKKEEPING = re.compile(
    rf"{FREEBASE}(?:type|common|freebase|kg|dataworld|pipeline)\.|{FREEBASE_KEY}"
    rf"|{_DBPEDIA}(?:ontology|property)/(?:wikiPage|isCitedBy$)"
)
_CLAIM = re.compile(
    rf"{FREEBASE}[\w.]+|http://www\.wikidata\.org/prop/direct/(P\d+)|{_DBPEDIA}(?:ontology|property)/.+"
)
_KINDS = re.compile(
    rf"(?P<wikidata>{WIKIDATA}Q\d+$)|(?P<dbpedia>{_DBPEDIA}resource/.)|(?P<blank>_:)"
    rf"|(?P<internal>{_WIKIBASE}|{_DBPEDIA}|http://rdf\.freebase\.com/"
    r"|https?://(?:www\.wikidata\.org|commons\.wikimedia\.org)/(?:wiki/Special:EntityData/|entity/M))"
    r"|(?P<page>https?://(?:[\w-]+\.)?"
    r"(?:wiki(?:pedia|books|data|functions|media|news|quote|source|versity|voyage)|wiktionary|mediawiki)\.org/)"
)
_WEB_METADATA = (
    rf"http://(?:www\.w3\.org|purl\.org|www\.ontologydesignpatterns\.org|umbel\.org|wikiba\.se)/|{_DBPEDIA}"
    r"|http://persistence\.uni-leipzig\.org/|http://schema\.org/(?:about|isPartOf|sameAs) "
    rf"|{FOAF}(?:depiction|depicts|homepage|img|logo|page|primaryTopic|thumbnail) "
)
# What the dumps say about each kind of subject besides its claims. A pattern matches "predicate object".
_METADATA = {
    kind: re.compile(pattern)
    for kind, pattern in {
        "freebase": rf"http://rdf\.freebase\.com/|http://www\.w3\.org/\S+ {FREEBASE}",
        "wikidata": rf"{_WIKIBASE}|{RDF}type (?!{WIKIDATA}){_WIKIBASE}|{OWL}sameAs {WIKIDATA}",
        "dbpedia": _WEB_METADATA,
        "page": _WEB_METADATA,
        # Wikidata defines "has no value" for each property by a restriction on a blank node.
        "blank": rf"{RDF}type {OWL}Restriction$|{OWL}onProperty {_WIKIBASE}|{OWL}someValuesFrom {OWL}Thing$",
    }.items()
}


@lru_cache(1 << 16)
def role_of(predicate: str, language: str) -> Role:
    """Returns what a predicate gives. Only the titles of the language's Wikipedia count as titles."""
    if any(predicate == f"{FREEBASE_KEY}wikipedia.{wiki}_title" for wiki in wikis(language)):
        return "title"
    if role := _ROLES.get(predicate):
        return role
    if _BOOKKEEPING.match(predicate):
        return "bookkeeping"
    return "claim" if _CLAIM.fullmatch(predicate) else "other"


def kind_of(term: str) -> Kind:
    """Returns what a subject or an object is."""
    if term.startswith(FREEBASE):
        return "freebase" if keys.is_mid(term) else "internal"
    match = _KINDS.match(term)
    return match.lastgroup if match else "own"  # type: ignore[return-value]


def is_metadata(subject: Kind, predicate: str, value: str) -> bool:
    """Returns whether a statement is one with which a dump describes itself, such as a type or a redirect."""
    return subject in _METADATA and _METADATA[subject].match(f"{predicate} {value}") is not None


@lru_cache(1 << 16)
def relation_of(predicate: str) -> str:
    """Returns a predicate's id in the graph, such as `P31` or `/film/film/genre`."""
    claim = _CLAIM.fullmatch(predicate)
    return keys.relation((claim and claim[1]) or predicate)
