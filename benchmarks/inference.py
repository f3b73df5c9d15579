"""Scores inferred vectors, by hiding all but a little of what is known about trained entities.

    python -m benchmarks.inference [--home DIR] [--fit] [--coverage]

For each kind of evidence alone, and for the blend, it prints the mean cosine with the entity's trained vector
and how many of that vector's ten nearest entities are among the inferred one's. --fit prints the weights that
fit the other half of the entities best. --coverage counts the entities with an edge that get no vector.
"""

import argparse
import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

import sensegraph
from benchmarks.hidden_links import is_for_fitting
from sensegraph.core.batching import batches
from sensegraph.core.spaces import Space
from sensegraph.core.vectors import Array, unit
from sensegraph.embeddings import registry
from sensegraph.graph import evidence
from sensegraph.graph.evidence import Evidence
from sensegraph.graph.filters import NO_FILTER
from sensegraph.similarity import inference
from sensegraph.similarity.exact_search import Table
from sensegraph.similarity.inference import Weights
from sensegraph.similarity.spaces import TrainedSpaces

CASES = 1000
ENTITIES = """MATCH (e:Entity) WHERE e.embedding IS NOT NULL AND e.kind IS NULL
RETURN e.id AS id, COUNT { (e)-[:LINKS_TO]-() } AS links, e.factCount AS facts,
       [(article)-[:ABOUT]->(e) | NOT coalesce(article.heldOut, false)] AS article"""


class Case(NamedTuple):
    """What is left of an entity."""

    links: int
    facts: int
    own_vectors: tuple[str, ...] = ()
    is_article: bool = False
    """Whether it is like a new article, which has links but no anchor leading to it yet."""


_OF_LINKS = {
    "one link": Case(1, 0),
    "two links": Case(2, 0),
    "its facts": Case(0, 1000, ("facts",)),
    "30 links and no anchor": Case(30, 0, is_article=True),
}
KEPT = {
    "links": _OF_LINKS,
    "text": _OF_LINKS,
    "facts": {"one fact": Case(0, 1), "two facts": Case(0, 2), "its links": Case(40, 0, ("links", "text"))},
}


def reduced(known: Evidence, case: Case) -> Evidence:
    chance = random.Random(known.id)
    links = [each for each in known.neighbours if not each.relation]
    facts = [each for each in known.neighbours if each.relation]
    # An entity with a link or two has the anchors of just those, so links with anchors are preferred.
    sources = {each.source for each in known.contexts}
    links.sort(key=lambda each: (each.id not in sources, chance.random()))
    kept = links[: case.links] + chance.sample(facts, min(case.facts, len(facts)))
    contexts = [each for each in known.contexts if each.source in {link.id for link in links[: case.links]}]
    return known._replace(neighbours=kept, contexts=[] if case.is_article else contexts)


def samples(
    graph: sensegraph.Graph, spaces: TrainedSpaces, space: Space, fitting: bool
) -> Iterator[tuple[str, list[Evidence], Array, Array]]:
    """Yields each case's name, with what is left of its entities, their estimates and their own vectors."""
    rows = [row for row in graph.query(ENTITIES) if is_for_fitting(row["id"]) == fitting]
    for name, case in KEPT[str(space.name)].items():
        ids = sorted(
            row["id"]
            for row in rows
            if (
                row["article"] == [True]
                if case.is_article
                else not row["article"] and 5 <= row["links"] <= 40
            )
            and (row["facts"] or not (case.facts or space.name == "facts"))
        )
        own = spaces.stored(random.Random(0).sample(ids, min(CASES, len(ids))), space)
        known = [reduced(each, case) for each in evidence.read(spaces.database, own.keys)]
        parts = inference.estimates(spaces, known, space, map(registry.space, case.own_vectors))
        yield name, known, parts, own.values


def cosine(vectors: Array, own: Array) -> float:
    return float((unit(vectors) * unit(own)).sum(axis=1).mean())


def fit(graph: sensegraph.Graph, spaces: TrainedSpaces, space: Space) -> None:
    found = list(samples(graph, spaces, space, fitting=True))

    def loss(logs: Array) -> float:
        weights = Weights(*np.exp(logs))
        return -sum(
            cosine(inference.blended(parts, known, weights, space), own) for _, known, parts, own in found
        )

    weights = np.exp(
        minimize(loss, np.zeros(len(Weights._fields)), method="Powell", tol=1e-4, bounds=[(-5, 2)] * 6).x
    )
    weights *= np.any([parts.any(axis=(1, 2)) for _, _, parts, _ in found], axis=0)
    print(space.name, Weights(*(weights / weights.sum()).round(2).tolist()), flush=True)


def report(graph: sensegraph.Graph, spaces: TrainedSpaces, space: Space) -> None:
    table = Table(spaces, space, NO_FILTER)
    for name, known, parts, own in samples(graph, spaces, space, fitting=False):
        without = [[each.id] for each in known]
        right = [{id for id, _ in each} for each in table.search(own, 10, without)]
        blend = inference.blended(parts, known, inference.WEIGHTS[str(space.name)], space)
        print(f"{space.name} space, {len(known)} entities with only {name}")
        for method, vectors in [*zip(Weights._fields, parts, strict=True), ("blend", blend)]:
            if vectors.any():
                found = zip(table.search(vectors, 10, without), right, strict=True)
                same = np.mean([len(ids.intersection(dict(ranking))) for ranking, ids in found])
                print(f"  {method:15} cosine {cosine(vectors, own):.3f}  of ten {same:.2f}", flush=True)


def coverage(graph: sensegraph.Graph, spaces: TrainedSpaces) -> None:
    rows = graph.query("MATCH (e:Entity) WHERE EXISTS { (e)-[:LINKS_TO|FACT]-() } RETURN e.id AS id")
    lacking, inferred = [], 0
    for ids in batches((row["id"] for row in rows), 20_000):
        vectors, given = inference.own_or_inferred(spaces, ids, spaces.of_entities[0])
        lacking += [id for id in ids if id not in vectors.rows]
        inferred += len(given)
    print(
        f"{len(rows):,} entities with an edge, {inferred:,} inferred, {len(lacking):,} without", *lacking[:9]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--home")
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--coverage", action="store_true")
    arguments = parser.parse_args()
    with sensegraph.connect(arguments.home) as graph:
        spaces = graph._spaces()
        if arguments.coverage:
            coverage(graph, spaces)
        for space in () if arguments.coverage else spaces.of_entities:
            (fit if arguments.fit else report)(graph, spaces, space)


if __name__ == "__main__":
    main()
