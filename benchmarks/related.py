"""Counts the hidden links among the top ten of `related` and of `nearest`.

    python -m benchmarks.related --home DIR      on a graph that benchmarks.hidden_links has built
    python -m benchmarks.related --fit DIR...    prints the weights for cypher/related.cypher

The weights are fitted on one half of the entities, and the figures are taken on the other.
"""

import argparse
import random
import time

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

import sensegraph
from benchmarks.hidden_links import hidden_links, is_for_fitting
from sensegraph import cypher
from sensegraph.core.progress import log
from sensegraph.core.vectors import Array
from sensegraph.similarity.related import inferred_vectors

CASES, WELL_LINKED = 400, 100
FEATURES = "cosine", "shared", "degree", "ownDegree"
USUAL_DEGREE = 30
"""A hidden link to an entity with more links and facts than this counts less in proportion, since it is
easy to guess. Otherwise every list would start with United States."""
LINKS_OF_AN_ENTITY = 900
"""The hidden links of each entity weigh this much together, so that scores compare across entities. It is
about the number of candidates, which spreads the scores between 0 and 1."""
NEIGHBOURS = "MATCH (:Entity {id: $id})-[:LINKS_TO|FACT]-(other) RETURN collect(DISTINCT other.id) AS ids"
DEGREES = """UNWIND $ids AS id MATCH (e:Entity {id: id}) WHERE e.kind IS NULL
RETURN id, COUNT { MATCH (e)-[:LINKS_TO|FACT]-(other) RETURN DISTINCT other } AS links ORDER BY id"""


def groups(graph: sensegraph.Graph, hidden: dict[str, set[str]], fitting: bool) -> dict[str, list[str]]:
    """Returns a sample of the entities with hidden links, by how many links they have left."""
    rows = graph.query(DEGREES, ids=[id for id in hidden if is_for_fitting(id) == fitting])
    ranges = {
        "100 or more": range(WELL_LINKED, 2**31),
        "10 to 99": range(10, WELL_LINKED),
        "3 to 9": range(3, 10),
    }
    found = {name: [row["id"] for row in rows if row["links"] in within] for name, within in ranges.items()}
    return {name: random.Random(0).sample(ids, min(CASES, len(ids))) for name, ids in found.items() if ids}


def examples(graph: sensegraph.Graph) -> tuple[Array, Array, Array]:
    """Returns the features, the label and the weight of each candidate that no known link leads to."""
    query = (
        cypher.text("related").partition("// A logistic")[0]
        + f"RETURN entity.id AS id, {', '.join(FEATURES)}"
    )
    hidden, spaces, rows = hidden_links(graph), graph._spaces(), []
    for id in (id for ids in groups(graph, hidden, fitting=True).values() for id in ids):
        known = set(graph.query(NEIGHBOURS, id=id)[0]["ids"])
        vectors = {space: vector.tolist() for space, vector in inferred_vectors(spaces, id).items()}
        for row in graph.query(query, name=id, k=10, vectors=vectors):
            if row["id"] not in known:
                salience = max(np.expm1(row["degree"]) / USUAL_DEGREE, 1) ** -1
                is_link = row["id"] in hidden[id]
                weight = salience * LINKS_OF_AN_ENTITY / len(hidden[id]) if is_link else 1
                rows.append([1, *(row[name] for name in FEATURES), is_link, weight])
    table = np.array(rows)
    return table[:, :-2], table[:, -2], table[:, -1]


def fit(homes: list[str]) -> None:
    parts = []
    for home in homes:
        with sensegraph.connect(home) as graph:
            parts.append(examples(graph))
    features, labels, weights = map(np.concatenate, zip(*parts, strict=True))

    def loss(coefficients: Array) -> tuple[float, Array]:
        logits = features @ coefficients
        gradient = features.T @ (weights * (expit(logits) - labels))
        return -weights @ log_expit(np.where(labels, logits, -logits)), gradient

    found = minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
    print(dict(zip(("constant", *FEATURES), found.round(2).tolist(), strict=True)))


def report(graph: sensegraph.Graph) -> None:
    hidden = hidden_links(graph)
    for name, ids in groups(graph, hidden, fitting=False).items():
        hits, seconds, scored = np.zeros(2), np.zeros(2), []
        for id in ids:
            known = set(graph.query(NEIGHBOURS, id=id)[0]["ids"])
            for at, method in enumerate((graph.nearest, graph.related)):
                started = time.perf_counter()
                found = method(id)
                seconds[at] += time.perf_counter() - started
                hits[at] += sum(each.id in hidden[id] - known for each in found)
            scored += [(each.score, each.id in hidden[id] | known) for each in graph.related(id, 50)]
        (near, related), times = hits / len(ids), (1000 * seconds / len(ids)).round()
        print(f"{len(ids)} entities with {name} links: nearest {near:.3f} ({times[0]} ms),", end=" ")
        print(f"related {related:.3f} ({times[1]} ms), {related / near:.2f} times as many")
        scores, linked = np.array(scored).T
        for low, high in ((0, 0.2), (0.2, 0.3), (0.3, 0.5), (0.5, 1)):
            if (within := (low <= scores) & (scores < high)).any():
                count, share = within.sum() / len(ids), linked[within].mean()
                print(f"  score {low} to {high}: {count:.1f} of the top 50, {share:.0%} linked")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--home")
    parser.add_argument("--fit", nargs="+", metavar="DIR")
    arguments = parser.parse_args()
    log.setLevel("ERROR")
    if arguments.fit:
        fit(arguments.fit)
        return
    with sensegraph.connect(arguments.home) as graph:
        report(graph)


if __name__ == "__main__":
    main()
