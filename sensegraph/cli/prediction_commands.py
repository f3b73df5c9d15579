"""The commands that predict missing facts and check the stored ones, and how their results are printed."""

from collections.abc import Sequence
from typing import Any

import click

from sensegraph.api import Graph
from sensegraph.captions import relation_name
from sensegraph.cli.app import command
from sensegraph.cli.tables import printable, table
from sensegraph.graph import nearest
from sensegraph.prediction import MAX_K, MIN_SCORE
from sensegraph.results import CheckedFact, PredictedEdges, Prediction, PredictionsOfLine

INDENT = " " * 7


def _predictions(result: Sequence[Prediction] | PredictionsOfLine | PredictedEdges) -> str:
    """Formats the result of `predict`. Under each fact stands its best reason, and `--json` has them all."""
    if isinstance(result, PredictedEdges):
        if result.min_score is None:
            return "The graph holds no PREDICTED edges."
        return (
            f"The graph holds {result.edges:,} PREDICTED edges. They follow each train, refresh and rollback."
        )
    if isinstance(result, PredictionsOfLine):
        asked = " | ".join(each or "?" for each in (result.head, result.relation, result.tail))
        below = (
            map(printable, result.error.splitlines()) if result.error else [_predictions(result.predictions)]
        )
        return "\n".join([printable(f"line {result.line} {asked}"), *below, ""])
    if not result:
        return "Nothing is predicted. Facts that the graph holds are listed only with --known."
    header, *lines = table(
        [
            {
                "score": "known" if each.known else f"{each.score:.3f}",
                "relation": relation_name(each.relation),
            }
            | {"entity": each.label, "id": each.id}
            for each in result
        ]
    ).split("\n")
    shown = [header]
    for line, each in zip(lines, result, strict=True):
        shown.append(line)
        for reason in each.reasons[:1]:
            held = f"{reason.rule}, which held in {reason.hits:,} of {reason.predictions:,}"
            shown += [INDENT + printable(str(reason.path)), INDENT + printable(held)]
    return "\n".join(shown)


def _checked(facts: Sequence[CheckedFact]) -> str:
    return table(
        [
            {"score": each.score, "head": each.head.label}
            | {"relation": relation_name(each.relation), "tail": each.tail.label}
            for each in facts
        ]
    )


@command(_predictions, '"Alan Turing" nationality')
@click.argument("head", required=False)
@click.argument("relation", required=False)
@click.option("--tail", metavar="TAIL", help="The fact's tail. The one name beside it may be a RELATION.")
@click.option("--file", metavar="FILE", help="Answer for each line of a table: head, relation, tail.")
@click.option("-k", type=click.IntRange(1, MAX_K), default=10, show_default=True, help="How many.")
@click.option("--known", is_flag=True, help="List the facts that the graph holds too.")
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    help=f"The lowest probability. Default: 0, or {MIN_SCORE} with --write.",
)
@click.option("--write", is_flag=True, help="Store PREDICTED edges, for all entities if none is named.")
@click.option("--drop", is_flag=True, help="Delete the PREDICTED edges, and stop keeping them.")
def predict(graph: Graph, head: str | None, relation: str | None, **options: Any) -> Any:
    """Predict facts that the graph lacks, each with its probability and its reasons.

    \b
    predict HEAD RELATION         ranks tails
    predict --tail TAIL RELATION  ranks heads
    predict HEAD                  lists the entity's likeliest missing facts
    predict HEAD --tail TAIL      ranks the relations between the two
    """
    return graph.predict(head, relation, **options)


@command(_checked, "--relation nationality")
@click.argument("entity", required=False)
@click.option("--relation", metavar="RELATION", help="List only facts of this relation.")
@click.option("-k", type=click.IntRange(1, nearest.MAX_K), default=20, show_default=True, help="How many.")
def check(graph: Graph, entity: str | None, relation: str | None, k: int) -> list[CheckedFact]:
    """List the stored facts that look least likely, of the whole graph or of one entity."""
    return graph.check(entity, relation=relation, k=k)
