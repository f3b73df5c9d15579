"""Writes a path through the graph on one line, such as `Jaws -[directed by]-> Steven Spielberg`."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

LINK = "LINKS_TO"
"""What a path has in place of a relation where it follows a link."""
NAMED = "NAMES_IN_TEXT"
"""What a rule has in place of a relation where one entity's article names another."""
BACKWARD = "^"
"""The prefix of a relation that a path follows from tail to head."""


@lru_cache(maxsize=4096)
def relation_name(relation: str) -> str:
    """Returns a relation's caption, such as "genre" for `/film/film/genre`.

    Two relations that are joined through a mediator keep the last part of each, or one if those are alike.
    """
    ends = (re.split("[/#]" if "://" in part else "/", part.rstrip("/"))[-1] for part in relation.split("./"))
    # Freebase marks a name that may be plural with "_s", as in `adjoin_s`.
    is_freebase = relation.startswith("/")
    names = (re.sub(r"(?<=\w\w)_s$", "s", end) if is_freebase else end for end in ends)
    return " / ".join(dict.fromkeys(name.replace("_", " ").strip() for name in names)) or relation


def arrow(label: str, backward: bool) -> str:
    """Returns `-[label]->`, or `<-[label]-` for an edge that is followed against its direction."""
    return f"<-[{label}]-" if backward else f"-[{label}]->"


def step(relation: str) -> str:
    """Returns the arrow for one of a path's relations, which may be `LINK` or begin with `BACKWARD`."""
    id = relation.removeprefix(BACKWARD)
    return arrow(_step_name(id), backward=id != relation)


def atom(relation: str, start: str, end: str) -> str:
    """Returns a step of a rule, such as `genre(X, A)`. A backward one has its ends swapped."""
    id = relation.removeprefix(BACKWARD)
    return f"{_step_name(id)}({start}, {end})" if id == relation else f"{_step_name(id)}({end}, {start})"


def path_line(names: Sequence[str], arrows: Iterable[str]) -> str:
    """Returns the names of a path's nodes, with one of the arrows between each two."""
    return " ".join([names[0], *(f"{step} {name}" for step, name in zip(arrows, names[1:], strict=True))])


def _step_name(id: str) -> str:
    return {LINK: "links to", NAMED: "article names"}.get(id) or relation_name(id)
