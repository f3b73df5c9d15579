"""Reproduces figures 4 to 6: TRANSFER by epoch, with each loss left out, and with other loss weights."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import loky

from benchmarks.papers.report import Panel, Report
from benchmarks.papers.transfer import metrics
from benchmarks.papers.transfer.dataset import Case
from benchmarks.papers.transfer.translation import Translations
from sensegraph.core.settings import CORES
from sensegraph.core.vectors import Array
from sensegraph.embeddings.transfer.settings import TransferSettings

LEFT_OUT = {
    "sentence": ("knowledge", "path"),
    "sentence + knowledge": ("path",),
    "sentence + path": ("knowledge",),
    "knowledge + path": ("sentence",),
    "all three": (),
}
FACTORS = {"knowledge_weight": (0, 1 / 9, 1 / 3, 1, 3), "path_weight": (0, 1 / 3, 1, 3, 9)}
"""What a recipe's own weight is multiplied by, in the sweeps of figure 6."""


class Studies:
    """Trains every variant of each recipe, one to a core, and reports on them. A recipe is named settings."""

    def __init__(
        self, translations: Translations, recipes: Mapping[str, TransferSettings], cases: Sequence[Case]
    ) -> None:
        self._recipes = recipes
        wanted = [_without(each, losses) for each in recipes.values() for losses in LEFT_OUT.values()]
        wanted += [
            run for each in recipes.values() for name in FACTORS for run in _swept(each, name).values()
        ]
        runs = list(dict.fromkeys(wanted))
        translations.encode([each.blank for each in cases])  # Once here, and not in every process.
        with loky.ProcessPoolExecutor(CORES) as processes:
            found = processes.map(
                partial(_ranks, translations, cases), runs, [r in recipes.values() for r in runs]
            )
            self._ranks = dict(zip(runs, found, strict=True))

    def ranks(self, recipe: str, losses: str = "all three") -> Array:
        """Returns the rank of every case after the last epoch, for a recipe trained with these losses."""
        return self._ranks[_without(self._recipes[recipe], LEFT_OUT[losses])][-1]

    def convergence(self, chosen: Array, report: Report) -> list[Panel]:
        curves = {
            name: {epoch: metrics.summary(rank[chosen]) for epoch, rank in enumerate(self._ranks[recipe], 1)}
            for name, recipe in self._recipes.items()
        }
        for name, curve in curves.items():
            report.table(f"Figure 4: by epoch, {name}", curve)
        return [_panel("Figure 4", "epoch", each, curves) for each in ("mean rank", "Hits@10")]

    def components(self, groups: Mapping[str, Array], report: Report) -> None:
        for name in self._recipes:
            for group, chosen in groups.items():
                ranks = {losses: self.ranks(name, losses)[chosen] for losses in LEFT_OUT}
                report.table(f"Figure 5: the losses, {name}, {group}", metrics.compared(ranks, "all three"))

    def weights(self, chosen: Array, report: Report) -> list[Panel]:
        panels = []
        for weight in FACTORS:
            curves = {}
            for name, recipe in self._recipes.items():
                runs = _swept(recipe, weight)
                curves[name] = {
                    factor: metrics.summary(self._ranks[run][-1][chosen]) for factor, run in runs.items()
                }
                rows = {f"{getattr(run, weight):.3g}": curves[name][factor] for factor, run in runs.items()}
                report.table(f"Figure 6: {weight}, {name}", rows)
            panels.append(_panel("Figure 6", f"{weight}, times the recipe's own", "mean rank", curves))
        return panels


def _without(recipe: TransferSettings, losses: Sequence[str]) -> TransferSettings:
    return replace(recipe, **{f"{loss}_weight": 0 for loss in losses})


def _swept(recipe: TransferSettings, weight: str) -> dict[float, TransferSettings]:
    return {
        factor: replace(recipe, **{weight: factor * getattr(recipe, weight)}) for factor in FACTORS[weight]
    }


def _ranks(
    translations: Translations, cases: Sequence[Case], settings: TransferSettings, by_epoch: bool
) -> list[Array]:
    systems = translations.trained(replace(settings, workers=1))
    return [metrics.ranks(system, cases) for system in (systems if by_epoch else systems[-1:])]


def _panel(title: str, x: str, measure: str, curves: Mapping[str, Mapping[float, metrics.Summary]]) -> Panel:
    lines = {name: {at: row[measure] for at, row in curve.items()} for name, curve in curves.items()}
    return Panel(title, x, measure, lines)
