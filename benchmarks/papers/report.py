"""Saves a paper's tables as Markdown, and its figures as one picture."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from benchmarks.markdown_table import markdown_table

Rows = Mapping[Any, Mapping[Any, object]]
"""A table's cells, by the name of the row and then of the column."""
LINES = list(product(("o-", "s--"), (f"C{number}" for number in range(10))))


class Panel(NamedTuple):
    """One plot: its title, the labels of its axes and the points of each named line."""

    title: str
    x: str
    y: str
    lines: Mapping[str, Mapping[float, float]]


class Report:
    """Prints and saves each table as soon as it is known."""

    def __init__(self, stem: Path) -> None:
        self._text, self._picture = stem.with_suffix(".md"), stem.with_suffix(".png")
        self._text.write_text("")

    def table(self, title: str, rows: Rows) -> None:
        columns = list(dict.fromkeys(name for row in rows.values() for name in row))
        cells = [[str(name), *(_cell(row.get(each)) for each in columns)] for name, row in rows.items()]
        written = f"## {title}\n\n{markdown_table(['', *map(str, columns)], cells)}\n"
        print(written, flush=True)
        with self._text.open("a", encoding="utf-8") as file:
            print(written, file=file)

    def draw(self, panels: Sequence[Panel]) -> None:
        """Saves a picture of one panel, or of one with four smaller ones beside it."""
        figure = Figure((11, 5.5) if panels[1:] else (4.5, 3), layout="constrained")
        numbers = list(map(str, range(1, len(panels))))
        layout = [["0", *numbers[:2]], ["0", *numbers[2:]]]
        widths = [1.5, *[1] * len(numbers[:2])]
        for axes, panel in zip(
            figure.subplot_mosaic(layout, width_ratios=widths).values(), panels, strict=True
        ):
            for (name, points), (style, colour) in zip(panel.lines.items(), LINES, strict=False):
                axes.plot(list(points), list(points.values()), style, color=colour, markersize=3, label=name)
            axes.locator_params("x", steps=[1, 2, 5, 10])
            axes.set(title=panel.title, xlabel=panel.x, ylabel=panel.y)
            beneath = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.12), "ncols": 2}
            axes.legend(fontsize="small", **beneath if len(panel.lines) > 2 else {})
        figure.savefig(self._picture, dpi=80)


def _cell(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else "" if value is None else str(value)
