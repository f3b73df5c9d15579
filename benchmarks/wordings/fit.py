"""Fits the weights in `sensegraph/completion/weights.py`, and prints them.

    python -m benchmarks.wordings.fit DATA --home DIR

It RESETS the home, and takes about 20 minutes. It uses the validation wordings, SPADES's training and
validation sentences, and FreebaseQA's training questions. The weights beside the path ranker are fitted by
cross-validation, so each text is scored by a ranker that has not seen its pair of entities.
"""

import argparse
import json
import random
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import sensegraph
from benchmarks.wordings import cases
from benchmarks.wordings.cases import Asked, X
from benchmarks.wordings.log_linear import fit
from benchmarks.wordings.world import Question, World
from sensegraph.captions import BACKWARD
from sensegraph.completion import weights
from sensegraph.core.records import Triple

FOLDS = 3
Texts = list[tuple[World, list[Question]]]


def of_own_graphs(graph: sensegraph.Graph, data: Path) -> Iterator[tuple[World, list[Question]]]:
    """Yields each user's schema with its own and other wordings, and again with sentences for names."""
    graphs = cases.own_graphs(data, "valid")
    for number, own in enumerate(graphs):
        cases.build(graph, own.facts)
        world, rng = World(graph, own.facts), random.Random(number)
        strange = [
            Asked(rng.choice(own.asked).relation, each.wording)
            for each in rng.sample(graphs[number - 2].asked, 15)
        ]
        yield world, [*world.worded(own.asked), *world.worded(strange, answerable=False)]

        codes = {name: f"r{at}" for at, name in enumerate(sorted({each.relation for each in own.facts}))}
        codes |= {BACKWARD + name: BACKWARD + code for name, code in codes.items()}
        facts = [each._replace(relation=codes[each.relation]) for each in own.facts]
        asked = [each._replace(relation=codes[each.relation]) for each in own.asked]
        cases.build(graph, facts)
        graph.load(
            "sentences",
            [line for each in asked for line in _labelled(each, cases.answers(facts))],
            source=cases.SOURCE,
        )
        world = World(graph, facts)
        yield world, list(world.worded(asked))[::2]


def _labelled(asked: Asked, answers: cases.Answers) -> Iterator[dict[str, object]]:
    for entity, right in sorted(answers[asked.relation].items())[:8]:
        text = X.sub(entity, asked.wording).replace("___", answer := min(right))
        spans = [[text.find(each), text.find(each) + len(each), each] for each in (entity, answer)]
        if "___" in asked.wording:
            yield dict(zip(("text", "subject", "object"), (text, *sorted(spans)), strict=True))
        else:
            yield {"question": text, "topic": spans[0], "answers": [answer]}


def fold(
    graph: sensegraph.Graph, data: Path, facts: list[Triple], number: int
) -> tuple[World, list[Question]]:
    """Trains on the sentences and questions outside one fold, and returns the world with those inside it."""
    loaded, held_out = [], []
    for name in ("spades-train", "spades-valid", "freebaseqa-train"):
        for line in (data / "sentences" / f"{name}.jsonl").read_text("utf-8").splitlines(keepends=True):
            text = json.loads(line)
            pair = (
                [text["topic"][2], text["answers"][0]]
                if "topic" in text
                else [text["subject"][2], text["object"][2]]
            )
            (held_out if zlib.crc32(" ".join(sorted(pair)).encode()) % FOLDS == number else loaded).append(
                line
            )
    for name, lines in (("loaded", loaded), ("held-out", held_out)):
        (graph.home / f"{name}.jsonl").write_text("".join(lines), "utf-8")
    graph.load("sentences", graph.home / "loaded.jsonl", replace=True)
    graph.train("transfer", workers=1)
    world = World(graph, facts)
    return world, list(world.labelled(graph.home / "held-out.jsonl"))


def worded(world: World, data: Path) -> list[Question]:
    """Returns the validation wordings with and without their facts, and those that no relation answers."""
    asked, unanswerable = (cases.wordings(data, name) for name in ("valid", "valid-unanswerable"))
    # FB15k-237 has no dates.
    unanswerable += [
        each._replace(wording=each.wording.replace("Where ", opening, 1))
        for opening in ("When ", "In what year ")
        for each in asked
        if each.wording.startswith("Where ")
    ]
    return [*world.worded(asked), *world.worded(unanswerable, answerable=False)]


def of_rankings(labelled: Texts, plain: Texts, own: Texts) -> tuple[dict[str, float], dict[str, float]]:
    """Returns the weights of the entities' features, and then those of the confidence."""
    rng = np.random.default_rng(0)
    ranked = [*labelled, *((world, questions[::17]) for world, questions in plain)]
    entity = fit(
        [
            world.of_entities(each, rng)
            for world, questions in ranked
            for each in questions
            if each.right and not each.hidden
        ],
        1e-3,
        1e-5,
    )
    judged = [*labelled, *((world, questions[::2]) for world, questions in own)]
    for world, questions in plain:
        judged.append(
            (world, [each for each in questions if not each.right or each.hidden][::2] + questions[::5])
        )
    sure = [
        case
        for world, questions in judged
        for each in questions
        for case in world.of_confidence(each, entity)
    ]
    return entity, fit(sure, 1e-3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", required=True)
    arguments = parser.parse_args()
    data = arguments.data
    with sensegraph.connect(arguments.home) as graph:
        own, facts = list(of_own_graphs(graph, data)), cases.freebase(data)
        cases.build(graph, facts, data)
        bare = World(graph, facts)
        folds = [fold(graph, data, facts, number) for number in range(FOLDS)]
    files = (data / "sentences" / f"{name}.jsonl" for name in ("freebaseqa-train", "spades-valid"))
    texts = [
        (bare, [each for file in files for each in bare.labelled(file)]),
        (folds[0][0], folds[0][1][::2]),
    ]
    plain = [(world, worded(world, data)) for world, _ in texts]
    relations = [world.of_relations(each, 0.5) for world, questions in (*texts, *plain) for each in questions]
    relations += [world.of_relations(each) for world, questions in own for each in questions]
    found = {"RELATION": fit(relations, 3e-4)}
    weights.RELATION = found["RELATION"]
    found["ENTITY"], found["CONFIDENCE"] = of_rankings(texts[:1], plain[:1], own)
    found["ENTITY_WITH_SENTENCES"], found["CONFIDENCE_WITH_SENTENCES"] = of_rankings(folds, plain[1:], [])
    for name, values in found.items():
        print(name, "=", json.dumps(values, indent=4))


if __name__ == "__main__":
    main()
