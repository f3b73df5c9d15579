"""Asks one-fact questions in everyday words, of graphs that hold facts and names alone.

    python -m benchmarks.wordings DATA --home DIR [--split valid] [--encoder MODEL]

It RESETS the home. Each wording is typed with the names of ten entities that have the fact, and of ten whose
facts with that relation were left out of the graph.
"""

import argparse
import random
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np

import sensegraph
from benchmarks.markdown_table import markdown_table
from benchmarks.wordings import cases
from benchmarks.wordings.cases import Answers, Asked, X
from sensegraph.captions import BACKWARD
from sensegraph.core.records import Triple

ENTITIES = 10
BINS = 0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.001
Outcome = tuple[float, bool]
"""The first answer's score, and whether it is right."""


def taken_out(facts: list[Triple], asked: list[Asked]) -> tuple[list[Triple], dict[str, list[str]]]:
    """Returns the facts that stay, and for each directed relation the entities that have lost it."""
    whole, rng = cases.answers(facts), random.Random(0)
    chosen, gone = {}, set()
    for relation in sorted({each.relation for each in asked}):
        # A relation with few entities on this side would lose much of itself.
        entities = sorted(whole[relation])
        chosen[relation] = rng.sample(entities, min(ENTITIES, len(entities) // 10))
        name = relation.removeprefix(BACKWARD)
        for one in chosen[relation]:
            # A fact that is stated both ways goes both ways.
            gone |= {
                Triple(*ends)
                for other in whole[relation][one]
                for ends in ((one, name, other), (other, name, one))
            }
    return [each for each in facts if each not in gone], chosen


class Asking:
    def __init__(self, graph: sensegraph.Graph) -> None:
        self._graph = graph
        self.outcomes: dict[str, list[Outcome]] = defaultdict(list)
        self.agreed: list[bool] = []

    def first(self, wording: str, entity: str) -> tuple[float, str | None]:
        [row] = self._graph.query("MATCH (e:Entity {id: $id}) RETURN e.name AS name", id=entity) or [
            {"name": entity}
        ]
        text = X.sub(lambda _: row["name"], wording)
        try:
            [found] = (self._graph.complete if "___" in wording else self._graph.answer)(text, k=1)
        except sensegraph.SensegraphError:
            return 0, None
        return found.score, found.id

    def ask(
        self, group: str, asked: list[Asked], kept: Answers, whole: Answers, lost: dict[str, list[str]]
    ) -> None:
        firsts = defaultdict(dict)
        for relation, wording in asked:
            entities = sorted(kept[relation])
            for entity in random.Random(relation).sample(entities, min(ENTITIES, len(entities))):
                score, id = self.first(wording, entity)
                self.outcomes[group].append((score, id in whole[relation][entity]))
                firsts[relation, entity][wording] = id
            for entity in lost[relation]:
                score, id = self.first(wording, entity)
                self.outcomes[f"{group}, fact taken out"].append((score, id in whole[relation][entity]))
        for ids in firsts.values():
            stated = [id for wording, id in ids.items() if "___" in wording]
            self.agreed += [
                id == other for wording, id in ids.items() if "___" not in wording for other in stated
            ]

    def report(self) -> str:
        groups = [
            [
                name,
                f"{len(own):,}",
                *(f"{np.mean(each):.3f}" for each in (right, scores > 0.5, (scores > 0.5) & (right == 0))),
            ]
            for name, own in self.outcomes.items()
            for scores, right in [np.array(own).T]
        ]
        scores, right = np.concatenate([np.array(own) for own in self.outcomes.values()]).T
        bins = [
            [
                f"{low} to {min(high, 1)}",
                f"{inside.sum():,}",
                f"{scores[inside].mean():.2f}",
                f"{right[inside].mean():.2f}",
            ]
            for low, high in pairwise(BINS)
            if (inside := (scores >= low) & (scores < high)).any()
        ]
        return "\n\n".join(
            [
                markdown_table(["Questions", "Asked", "Right first", "Over .5", "Over .5 and wrong"], groups),
                markdown_table(["First score", "Asked", "Mean score", "Right"], bins),
                f"The same first answer to a question and a statement: {np.mean(self.agreed):.3f}",
            ]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", required=True)
    parser.add_argument("--split", default="test")
    parser.add_argument("--encoder", default="doc2vec")
    arguments = parser.parse_args()
    data, split = arguments.data, arguments.split
    with sensegraph.connect(arguments.home) as graph:
        asking, facts, asked = Asking(graph), cases.freebase(data), cases.wordings(data, split)
        staying, lost = taken_out(facts, asked)
        cases.build(graph, staying, data, encoder=arguments.encoder)
        kept, whole, common = cases.answers(staying), cases.answers(facts), cases.commonest(facts)
        asking.ask(
            "40 commonest relations", [each for each in asked if each.relation in common], kept, whole, lost
        )
        asking.ask(
            "other relations", [each for each in asked if each.relation not in common], kept, whole, lost
        )
        for relation, wording in cases.wordings(data, f"{split}-unanswerable"):
            entities = sorted(kept[relation])
            for entity in random.Random(wording).sample(entities, min(ENTITIES, len(entities))):
                asking.outcomes["no such relation"].append((asking.first(wording, entity)[0], False))
        for own in cases.own_graphs(data, split):
            staying, lost = taken_out(own.facts, own.asked)
            cases.build(graph, staying, encoder=arguments.encoder)
            asking.ask(
                "users' own schemas", own.asked, cases.answers(staying), cases.answers(own.facts), lost
            )
    print(asking.report())


if __name__ == "__main__":
    main()
