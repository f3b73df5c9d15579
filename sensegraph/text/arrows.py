"""Writes a path through the graph on one line, such as `Jaws -[directed by]-> Steven Spielberg`."""

from collections.abc import Iterable, Sequence


def arrow(label: str, backward: bool) -> str:
    """Returns `-[label]->`, or `<-[label]-` for an edge that is followed against its direction."""
    return f"<-[{label}]-" if backward else f"-[{label}]->"


def path_line(names: Sequence[str], arrows: Iterable[str]) -> str:
    """Returns the names of a path's nodes, with one of the arrows between each two."""
    return " ".join([names[0], *(f"{step} {name}" for step, name in zip(arrows, names[1:], strict=True))])
