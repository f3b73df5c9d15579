"""Recognises the header of a table, and tells a header of unknown names from a first row of data."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

_HEAD = "node1 startid start src sourceid fromid sourcenode startnode fromnode fromnodeid"
_TAIL = "node2 endid end dst targetid toid targetnode endnode tonode tonodeid"
_TARGET = f"target to destination linktarget targettitle redirectto redirectsto | {_TAIL}"
_IDENTIFIER = "mid id identifier entity entityid freebaseid freebasemid key | qid wikidataid nodeid"

HEADINGS = {
    "triples": (
        f"head subject source from h s entity1 headentity | headlabel subj {_HEAD} | headid subjectid",
        "relation predicate property relationship rel r p"
        " | relationlabel relationtype relationshiptype edgetype pred verb"
        " | type | label edgelabel | kind interaction relationid predicateid | key",
        f"tail object target to t o entity2 tailentity | taillabel obj destination {_TAIL} | tailid objectid",
    ),
    "links": (f"source from title page article linksource sourcetitle | {_HEAD}", f"{_TARGET} outlink"),
    "redirects": ("title source from redirect alias sourcetitle", _TARGET),
    "names": (_IDENTIFIER, "name label englishname entityname"),
    "aliases": (f"{_IDENTIFIER} | sku code", "alias aliases synonym altname altlabel othername | name label"),
    "titles": (_IDENTIFIER, "title wikipediatitle wikipedia article page"),
}
"""The names of each column of each kind of table. Those after a bar give way to those before it."""

_ENDS = (
    ("head", "tail"),
    ("subject", "object"),
    ("source", "target"),
    ("from", "to"),
    ("node1", "node2"),
    ("startid", "endid"),
    ("headlabel", "taillabel"),
)
"""Names that go together. Beside `head` and `tail`, a column `source` says where a fact was found."""
_RANKS = {
    kind: [
        {name: rank for rank, names in enumerate(column.split("|")) for name in names.split()}
        for column in columns
    ]
    for kind, columns in HEADINGS.items()
}
_KNOWN = frozenset(name for columns in _RANKS.values() for names in columns for name in names)
_USUAL = frozenset(
    """account address age amount attribute author brand buyer category child city class code color colour
    comment company confidence cost count country created currency customer date department description
    director disease drug email employee employer gender gene genre group index item language latitude link
    location longitude manager manufacturer model month movie node note notes number order organization owner
    parent person phone place price product protein quantity rank rating region role score seller size sku
    state status supplier tag team text time timestamp total unit url user username value vendor weight
    year""".split()
)
"""Words that often name a column, and that `load` gives no meaning to."""
_SUFFIX = re.compile(r"(?:[a-z][ _-](?i:id|name|type|code|date|label|key)|[a-z](?:Id|ID|Name))$")
_IMPORT_FIELD = re.compile(r"[\w ]*:(start_id|end_id|type|id)(?:[({].*)?", re.IGNORECASE)
_FIELD_TYPE = re.compile(r":(?:string|int|long)$")
_NUMBERED = re.compile(r"(column|col|field|[vxcf]|)(\d{1,3})")
_INDEX = re.compile(r"|#|index|unnamed:\d+|indexlevel\d+")
_WORDS = re.compile(r"[^\W\d_]{2}(?:[^\W\d]|[ -]){0,38}[12]?")
_DIRECTIONS = {"directed", "undirected", "mixed"}
ROWS_TO_BE_SURE = 10


@lru_cache(1 << 10)
def normal(name: str) -> str:
    """Returns a column's name in lower case, without spaces, dashes or neo4j-admin's annotations."""
    field = _IMPORT_FIELD.fullmatch(name)
    name = field[1] if field else _FIELD_TYPE.sub("", name)
    return re.sub(r"[\s_-]", "", name.lower().lstrip("#\ufeff"))


def titles(kind: str) -> list[str]:
    """Returns the names that messages use for the columns of a kind of table."""
    return [next(iter(names)) for names in _RANKS[kind]]


def spellings(kind: str, header: Sequence[str]) -> frozenset[str]:
    """Returns names in lower case, one of which a later header of the same table has in its first column."""
    names = [*(name for names in _RANKS[kind] for name in names), *map(str.lower, header)]
    return frozenset(mark + name for name in names for mark in ("", "#", "# ", "\ufeff"))


def may_be_used(name: str) -> bool:
    """Returns whether a column of this name can be one of any table's."""
    return normal(name) in _KNOWN or bool(_NUMBERED.fullmatch(normal(name)))


def is_index(name: str) -> bool:
    """Returns whether the name is one that pandas gives to the column of row numbers."""
    return bool(_INDEX.fullmatch(normal(name)))


def named(kind: str, header: Sequence[str], below: Sequence[object] = ()) -> list[int] | None:
    """Returns the position of each of the table's columns, or None if the header does not name them all.

    `below` is the next row. It tells Gephi's `Type`, which is an edge's direction, from a relation.
    """
    order = some_named(kind, header, below)
    return None if None in order else [place for place in order if place is not None]


def some_named(kind: str, header: Sequence[str], below: Sequence[object] = ()) -> list[int | None]:
    """Does what `named` does, but has None for each column that the header does not name."""
    places: dict[str, int] = {}
    # neo4j-admin's own fields come before properties of the same name.
    for place in sorted(range(len(header)), key=lambda place: ":" not in header[place]):
        if not is_direction(header[place], below[place] if place < len(below) else ""):
            places.setdefault(normal(header[place]), place)
    order: list[int | None] = []
    for ranks in _RANKS[kind]:
        found = [(ranks[name], place) for name, place in places.items() if name in ranks]
        order.append(min(found)[1] if found else None)
    if kind == "triples" and (
        ends := [(places[a], places[b]) for a, b in _ENDS if a in places and b in places]
    ):
        order[0], order[2] = min(ends)
    return order


def is_direction(name: str, value: object) -> bool:
    """Returns whether a column is Gephi's `Type`, given one of its values."""
    return normal(name) == "type" and str(value).lower() in _DIRECTIONS


def numbered(header: Sequence[str], starts: Sequence[int] = (0, 1)) -> list[int] | None:
    """Returns the positions of the columns that are not an index, if they are only numbered.

    pandas names them `0 1 2`, R `V1 V2 V3` and Polars `column_1`. Bare numbers must begin at one of `starts`.
    """
    places = [place for place, name in enumerate(header) if not is_index(name)]
    if len(places) < 2 or not (first := _NUMBERED.fullmatch(normal(header[places[0]]))):
        return None
    prefix, start = first[1], int(first[2])
    in_order = all(normal(header[place]) == f"{prefix}{number}" for number, place in enumerate(places, start))
    return places if in_order and start in ((0, 1) if prefix else starts) else None


def shares_shape(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Returns whether a row below differs from the first only in its digits, as `5 0 7` from `0 1 2`."""
    shapes = [[re.sub(r"\d+", "0", cell) for cell in row] for row in (first, *below)]
    return shapes[0] in shapes[1:]


def other_kind(header: Sequence[str], kind: str) -> str | None:
    """Returns another kind of table whose columns the header names, if there is one."""
    return next((other for other in HEADINGS if other != kind and named(other, header)), None)


def looks_like_header(
    kind: str, first: Sequence[str], below: Sequence[Sequence[str]]
) -> Literal["surely", "perhaps", "no"]:
    """Judges whether a first row that does not name the table's columns is a header all the same.

    A header is made of words that do not come again below it. It is surely one if they are all usual names of
    columns, or if every column below is of another make. Two titles can be any two words, so a table of two
    columns needs both signs.
    """
    places = [place for place, cell in enumerate(first) if cell]
    usual = sum(is_usual(first[place]) for place in places)
    if usual < len(places) and not all(_WORDS.fullmatch(first[place]) for place in places):
        return "no"
    if not below or {first[place] for place in places} & {cell for row in below for cell in row}:
        return "no"
    signs = [_contrast(first[at], [row[at] for row in below if at < len(row)]) for at in places]
    is_wide = len(_RANKS[kind]) > 2
    if usual == len(places) and (is_wide or "digits" in signs or "case" in signs or other_kind(first, kind)):
        return "surely"
    if is_wide and len(below) >= ROWS_TO_BE_SURE and all(signs) and "digits" in signs:
        return "surely"
    stands_out = len(below) > 1 and ("digits" in signs or signs.count("case") > 1)
    return "perhaps" if usual > 1 or stands_out else "no"


def is_usual(cell: str) -> bool:
    """Returns whether a cell is a usual name of a column, such as `price` or `customer_id`."""
    name = normal(cell)
    is_word = len(name) > 1 and (name in _KNOWN or name in _USUAL)
    return is_word or bool(_WORDS.fullmatch(cell) and _SUFFIX.search(cell))


def _contrast(name: str, values: Sequence[str]) -> str:
    """Returns what all of a column's values have that its first cell lacks, or "" if there is nothing."""
    if not values:
        return ""
    if not re.search(r"\d", name) and all(re.search(r"\d", value) for value in values):
        return "digits"
    if name.islower() and not any(value.islower() for value in values):
        return "case"
    return "repeats" if min(Counter(values).values()) > 1 else ""
