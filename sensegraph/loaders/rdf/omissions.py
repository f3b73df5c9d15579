"""The reasons for which the readers of RDF and of Wikidata's JSON make no record of a statement."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypeVar

from sensegraph.core.records import Name
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.outcomes import LeftOut

T = TypeVar("T")

LITERALS = "literals"
BOOKKEEPING = "types and bookkeeping"
NOT_ENTITIES = "statements about things that are not entities"
NO_ENTITY_AS_VALUE = "links to other sites or to no entity"
OTHER_LANGUAGES = "names in other languages"
FURTHER_NAMES = "further names of an entity"
OTHER_PAGES = "links to other wikis or namespaces"
FURTHER_TITLES = "further titles of an entity"
REDIRECTS = "sitelinks to redirects"
NOT_BEST_RANK = "deprecated or outranked statements"
QUALIFIERS = "qualifiers and references"


def counts(left_out: Counter[str]) -> list[LeftOut]:
    """Returns the counts of one block in the form in which a parser yields them."""
    return [LeftOut(reason, number) for reason, number in left_out.items() if number]


def warning_of_no_names(file: InputFile, language: str, records: Iterable[T]) -> Iterator[T]:
    """Yields the records, and warns if the file has names but none in the language, which may be mistyped."""
    has_names = False
    for record in records:
        has_names = has_names or type(record) is Name
        yield record
    if not has_names and file.left_out[OTHER_LANGUAGES]:
        file.warnings.append(
            f'{file.path} has names, but none in the language "{language}". '
            "Choose theirs with --language, by a code such as de or pt-BR."
        )
