"""Reads Wikidata's entities in JSON: its dump, JSON Lines, and the answers of Special:EntityData.

The facts are those of the truthy RDF dump. A file with one entity on each line is parsed on all cores.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from sensegraph.core import keys
from sensegraph.core.records import Name, Title, Triple
from sensegraph.errors import InputError
from sensegraph.loaders.files import MAX_LINE_LENGTH, NOT_TEXT, Block, InputFile, is_text
from sensegraph.loaders.languages import rank, wikis
from sensegraph.loaders.mediawiki_site import site_of
from sensegraph.loaders.outcomes import BadLine, LeftOut
from sensegraph.loaders.rdf import omissions

EntityRecord = Triple | Name | Title

REDIRECT_BADGES = ("Q70893996", "Q70894304")
"""The badges "sitelink to redirect" and "intentional sitelink to redirect"."""

# A heading above the first entity is only a bad line.
_START = re.compile(r'^[ \t]*+(?:\[\s*+)?\{\s*+"', re.MULTILINE)
_INDENTED = re.compile(r'[\s\[]*+\{(?: *+"entities": *+\{)?[ \t\r]*+\n')
_ENTITY_ID = re.compile(r'"id"\s*+:\s*+"[QPL]\d++"')
_ENTITY_TYPE = re.compile(r'"type"\s*+:\s*+"(?:item|property|lexeme)"')
# An entity's id may come after more statements than a sample holds.
_ENTITY_PART = re.compile(
    r'"mainsnak"\s*+:|"entities"\s*+:\s*+\{\s*+"[QPL]\d++"\s*+:\s*+\{'
    r'|"(?:labels|aliases|sitelinks)"\s*+:\s*+\{\s*+"[\w-]++"\s*+:[\s\[]*+\{\s*+"(?:language|value|site|badges)"'
)
_ID = re.compile(r"[A-Z][0-9]++(?:-[FS][0-9]++)?")


def is_wikidata(file: InputFile) -> bool:
    """Returns whether the file begins with Wikidata's entities in JSON."""
    sample = file.sample
    return bool(
        _START.search(sample)
        and (_ENTITY_PART.search(sample) or (_ENTITY_ID.search(sample) and _ENTITY_TYPE.search(sample)))
    )


def read_entities(file: InputFile, language: str = "en") -> Iterator[EntityRecord]:
    """Yields the items' facts, and their names and titles in `language`."""
    if _INDENTED.match(file.sample):
        records = _read_document(file, language)
    else:
        records = file.parse_chunks(partial(_parse_block, language), _blocks(file))
    return omissions.warning_of_no_names(file, language, records)


def _blocks(file: InputFile) -> Iterator[Block]:
    """Yields the file's blocks, and warns if it is an array that is never closed."""
    last = ""
    for block in file.blocks():
        last = block.text.rstrip()[-1:] or last
        yield block
    if file.sample.lstrip().startswith("[") and last != "]":
        file.warnings.append(f"{file.path} ends before its closing bracket, so it is only a part of a dump.")


def _unwrapped(line: str) -> str:
    """Returns a line without the brackets and commas of the array that it is part of."""
    return line.lstrip("[, \t\n").rstrip("], \t\r\n")


def _parse_block(language: str, block: Block) -> Iterator[EntityRecord | BadLine | LeftOut]:
    left_out = Counter[str]()
    for number, line in block.lines(comments=False):
        try:
            records, omitted = _parse(f"[{_unwrapped(line)}]", language)
        except ValueError as error:
            yield BadLine(number, _reason(error))
        else:
            left_out.update(omitted)
            yield from records
    yield from omissions.counts(left_out)


def _read_document(file: InputFile, language: str) -> Iterator[EntityRecord]:
    """Reads JSON whose entities span several lines. It is held in memory whole."""
    with file.text() as stream:
        text = stream.read(MAX_LINE_LENGTH + 1)
    if len(text) > MAX_LINE_LENGTH:
        raise InputError(
            f"{file.path} is over {MAX_LINE_LENGTH:,} characters long, and its entities span several lines. "
            "Put each entity on one line, as `jq -c` does."
        )
    try:
        records, left_out = _parse(text, language)
    except ValueError as error:
        place = f" line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{file.path}{place}: {_reason(error)}.") from error
    file.left_out += left_out
    yield from records


def _reason(error: ValueError) -> str:
    return f"this is not JSON ({error.msg})" if isinstance(error, json.JSONDecodeError) else str(error)


def _parse(text: str, language: str) -> tuple[list[EntityRecord], Counter[str]]:
    """Returns the records in a JSON text, and what it left out. Raises ValueError if the text is bad."""
    if not is_text(text):
        raise ValueError(NOT_TEXT)
    records: list[EntityRecord] = []
    left_out = Counter[str]()
    try:
        parsed = json.loads(text)
        for each in parsed if isinstance(parsed, list) else [parsed]:
            for entity in each["entities"].values() if "entities" in each else [each]:
                records += _records(entity, language, left_out)
    except RecursionError as error:
        raise ValueError("the JSON is nested too deeply") from error
    except KeyError as error:
        raise ValueError(f'expected a Wikidata entity, but a field "{error.args[0]}" is missing') from error
    except (AttributeError, TypeError) as error:
        raise ValueError("expected a Wikidata entity, but a value has the wrong type") from error
    return records, left_out


def _records(entity: Any, language: str, left_out: Counter[str]) -> Iterator[EntityRecord]:
    # Wikibase writes an empty object as an empty array.
    claims, labels, sitelinks, descriptions, aliases = (
        entity.get(part) or {} for part in ("claims", "labels", "sitelinks", "descriptions", "aliases")
    )
    texts = len(descriptions) + sum(map(len, aliases.values()))
    if not (key := _checked_id(entity["id"])).startswith("Q"):
        left_out[omissions.NOT_ENTITIES] += sum(map(len, claims.values())) + len(labels) + texts
        return
    left_out[omissions.LITERALS] += texts
    for property, statements in claims.items():
        for tail in _best_items(statements, left_out):
            yield Triple(key, _checked_id(property), tail)
    yield from _name(key, labels, language, left_out)
    yield from _title(key, sitelinks, language, left_out)


def _best_items(statements: Any, left_out: Counter[str]) -> Iterator[str]:
    """Yields the items among the values of a property's preferred statements, or else of its normal ones."""
    ranks = [statement.get("rank", "normal") for statement in statements]
    best = "preferred" if "preferred" in ranks else "normal"
    for statement, its_rank in zip(statements, ranks, strict=True):
        if qualifiers := statement.get("qualifiers"):
            left_out[omissions.QUALIFIERS] += sum(map(len, qualifiers.values()))
        if references := statement.get("references"):
            left_out[omissions.QUALIFIERS] += len(references)
        datavalue = statement["mainsnak"].get("datavalue")
        if its_rank != best:
            left_out[omissions.NOT_BEST_RANK] += 1
        elif datavalue and datavalue["type"] != "wikibase-entityid":
            left_out[omissions.LITERALS] += 1
        elif datavalue and (value := datavalue["value"])["entity-type"] == "item":
            yield _checked_id(value.get("id") or f"Q{value['numeric-id']}")  # Old dumps have only the number.
        else:
            left_out[omissions.NO_ENTITY_AS_VALUE] += 1


def _name(key: str, labels: Any, language: str, left_out: Counter[str]) -> Iterator[Name]:
    ranked = [(fit, label["value"]) for tag, label in labels.items() if (fit := rank(language, tag))]
    names = [name for _, name in sorted(ranked) if name.strip()][:1]
    left_out[omissions.OTHER_LANGUAGES] += len(labels) - len(ranked)
    left_out[omissions.FURTHER_NAMES] += len(ranked) - len(names)
    return (Name(key, keys.name(name)) for name in names)


def _title(key: str, sitelinks: Any, language: str, left_out: Counter[str]) -> Iterator[Title]:
    sites = (f"{wiki.replace('-', '_')}wiki" for wiki in wikis(language))
    site = next(filter(sitelinks.get, sites), None)
    title = site and site_of(site, language).article_title(sitelinks[site]["title"])
    left_out[omissions.OTHER_PAGES] += len(sitelinks) - bool(title)
    if title:
        if any(badge in REDIRECT_BADGES for badge in sitelinks[site].get("badges") or ()):
            left_out[omissions.REDIRECTS] += 1
        else:
            yield Title(key, title)


def _checked_id(id: str) -> str:
    if not _ID.fullmatch(id):
        raise ValueError(f"expected an id such as Q42 or P31, found {id!r:.80}")
    return keys.checked(id, "id")
