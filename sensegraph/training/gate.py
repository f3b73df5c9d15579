"""Sets a new run's vectors beside the live ones, on the same cases."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from sensegraph.core.records import Outlinks, Triple
from sensegraph.core.vectors import Array, Trained, Vectors, unit, unpack_keys
from sensegraph.evaluation.triples import ranks
from sensegraph.graph import streaming
from sensegraph.graph.database import Database

TOLERANCE, STANDARD_ERRORS = 0.1, 3
"""A run is clearly worse if it loses more than this share of the live score, and more than chance would."""
ARTICLES, TARGETS, DISTRACTORS = 1000, 40, 1000
Check = dict[str, Any]
Tables = Mapping[str, Vectors]


def of_mpme(database: Database, live: Tables, new: Tables, held_out: bool) -> dict[str, Check]:
    """`held_out` says that both runs kept those articles out. Otherwise, links that they saw stand in."""
    rows = streaming.held_out_links(database, ARTICLES) if held_out else streaming.outlinks(database)
    articles = sorted(islice(rows, ARTICLES))
    checks = {
        space: _compared(*_company(articles, live[place], new[place]), held_out)
        for space, place in (("links", "Entity.embedding"), ("text", "Sense.embedding"))
    }
    return {space: check for space, check in checks.items() if check}


def of_transfer(live: Tables, new: Trained) -> dict[str, Check]:
    entities, relations = (unpack_keys(new.state[name]) for name in ("entities", "relations"))
    probes = [
        Triple(entities[head], relations[name], entities[tail]) for head, name, tail in new.state["probes"]
    ]
    shared = [key for key in entities if key in live["Entity.factEmbedding"].rows]
    if not probes:
        return {}
    others = [shared[row] for row in np.random.default_rng(0).permutation(len(shared))[:DISTRACTORS]]
    scores = (_prediction(probes, others, tables) for tables in (live, new.vectors))
    check = _compared(next(scores), next(scores), held_out=len(new.state["withheld_facts"]) > 0)
    return {"facts": check} if check else {}


def _compared(live: Array, new: Array, held_out: bool) -> Check:
    if len(live) < 2:
        return {}
    loss = live - new
    worse = loss.mean() > max(TOLERANCE * live.mean(), STANDARD_ERRORS * loss.std(ddof=1) / len(loss) ** 0.5)
    means = {"live": round(float(live.mean()), 4), "new": round(float(new.mean()), 4)}
    return {**means, "cases": len(live), "held_out": held_out, "passed": not worse}


def _company(articles: Iterable[Outlinks], live: Vectors, new: Vectors) -> tuple[Array, Array]:
    """For each article and run: how well half of its targets find the other half, as an MRR."""
    random, cases = np.random.default_rng(0), []
    for _, targets in articles:
        shared = sorted(target for target in targets if target in live.rows and target in new.rows)
        if len(shared) >= 4:
            cases.append([shared[at] for at in random.permutation(len(shared))[:TARGETS]])
    # Distractors are as popular as the right answers, since they are other articles' answers.
    pool = sorted({target for targets in cases for target in targets})
    others = [pool[at] for at in random.permutation(len(pool))[:DISTRACTORS]]

    def scores(table: Vectors) -> Iterator[float]:
        wrong = unit(_of(table, others))
        for targets in cases:
            own = unit(_of(table, targets))
            centre = own[::2].mean(axis=0)
            rivals = (wrong @ centre)[~np.isin(names, targets)]
            yield float(np.mean(1 / (1 + (rivals >= (own[1::2] @ centre)[:, None]).sum(axis=1))))

    names = np.array(others)
    return np.fromiter(scores(live), float), np.fromiter(scores(new), float)


def _prediction(probes: Sequence[Triple], others: Sequence[str], tables: Tables) -> Array:
    """For each fact, the mean reciprocal rank of its head and of its tail among other entities."""
    entities, (heads, names, tails) = tables["Entity.factEmbedding"], zip(*probes, strict=True)
    wrong, found = _of(entities, others), []
    for given, place, asked in ((heads, "embedding", tails), (tails, "inverseEmbedding", heads)):
        points, right = _of(entities, given) + _of(tables[f"Relation.{place}"], names), _of(entities, asked)
        own = (points * right - right**2 / 2).sum(axis=1, keepdims=True)
        rivals = points @ wrong.T - (wrong**2).sum(axis=1) / 2
        rivals[np.array(asked)[:, None] == np.array(others)] = -np.inf
        found.append(1 / ranks(np.hstack([own, rivals]), np.zeros(len(own), np.int64)))
    means: Array = np.mean(found, axis=0)
    return means


def _of(table: Vectors, keys: Iterable[str]) -> Array:
    return table.values[[table.rows[key] for key in keys]]
