"""Counts the units of work in a load and in a training. `costs.SECONDS` has the time of each."""

import math
from itertools import starmap

from sensegraph.core.settings import CORES
from sensegraph.core.spaces import Space
from sensegraph.embeddings.settings import VectorSettings
from sensegraph.embeddings.spec import ModelSpec
from sensegraph.estimating.contents import Contents

EDGES_IN_A_NODE = 2
"""A node, with its ids and their indexes, is as much work to store or read as this many edges."""
CHARACTERS_IN_AN_EDGE = 300
OVERHEAD_OF_A_STEP, OVERHEAD_OF_A_WRITE = 60, 40
"""The work for a vector that does not grow with its length, in dimensions: in a kernel, and in write-back."""
USUAL_DIM = 200
"""The length of the vector that is one unit of write-back."""
STEP_WITHOUT_NEGATIVES = 100
"""A step on a fact does as much work besides its negatives as for this many of them."""
USUAL_NEGATIVES, MOST_HELD_OUT = 256, 15_000
FACTS_FOR_RULES = 500
"""A relation with so many facts fills the samples on which its rules are counted."""


def of_load(contents: Contents, importing: bool) -> dict[str, float]:
    totals = contents.totals
    nodes = contents.entities() + contents.distinct("mentions") + totals["articles"]
    others = sum(totals[name] for name in ("redirects", "names", "titles", "sentences"))
    edges = totals["links"] + totals["facts"] + others + EDGES_IN_A_NODE * nodes
    if importing:
        return {"start a load": 1, "import an edge": edges, "import a character": totals["characters"]}
    return {"start a load": 0.5, "write an edge": edges + totals["characters"] / CHARACTERS_IN_AN_EDGE}


def reading_seconds(contents: Contents) -> float:
    """Returns the time to read the files. One core decompresses them while the others parse."""
    return max(contents.unpacking_seconds, (contents.unpacking_seconds + contents.parsing_seconds) / CORES)


def of_training(
    contents: Contents, spec: ModelSpec[VectorSettings], settings: VectorSettings
) -> dict[str, float]:
    """A model is known here only by the data that it needs, its spaces and the names of its settings."""
    given, totals = vars(settings), contents.totals
    links, facts = (totals[kind] * (kind in spec.needs) for kind in ("links", "facts"))
    tokens = totals["tokens"] * ("articles" in spec.needs)
    entities = contents.distinct("facts" if facts else "linked entities")
    negatives = given.get("negatives", 0) + 1
    passes: float = settings.epochs * (settings.dim + OVERHEAD_OF_A_STEP)
    write = (settings.dim + OVERHEAD_OF_A_WRITE) / (USUAL_DIM + OVERHEAD_OF_A_WRITE)
    rows = {space: vectors(contents, space, settings) for space in spec.spaces}
    predicted = facts * spec.ranks_facts
    # The predictor's settings name no negatives, and it trains its vectors on once the ranker is done.
    negatives, passes = (USUAL_NEGATIVES, passes * 1.25) if predicted else (negatives, passes)
    return {
        "start a training": 1,
        "read an edge": links + facts + EDGES_IN_A_NODE * entities,
        "read a token": tokens,
        "train on a link": links * 2 * given.get("link_passes", 1) * negatives * passes,
        "train on a token": tokens * given.get("window", 1) * negatives * passes,
        "train on a fact": facts * (negatives + STEP_WITHOUT_NEGATIVES) * passes,
        "train a relation's rules": min(contents.distinct("relations"), predicted / FACTS_FOR_RULES),
        "train on a held-out fact": min(predicted / 10, MOST_HELD_OUT),
        "train on a fact's paths": predicted,
        "write a run": 1,
        "write a vector": write * sum(rows.values()),
        "index a vector": 0 if settings.lean else write * sum(starmap(_index_effort, rows.items())),
        "copy a vector onto a fact": 0 if settings.lean or not spec.spaces else write * facts,
    }


def _index_effort(space: Space, count: int) -> float:
    """An HNSW index searches itself for each vector that it adds. The unit is a usual index of 100,000."""
    return count * space.ef_construction / 100 * math.log10(count + 1) / 5 if space.index else 0


def vectors(contents: Contents, space: Space, settings: VectorSettings) -> int:
    """Returns how many vectors a space will have."""
    given = vars(settings)
    match space.label:
        case "Word":
            return contents.distinct("words", given.get("min_count", 1))
        case "Sense":
            return contents.distinct("anchors", given.get("min_anchors", 1))
        case "Relation":
            return contents.distinct("relations")
        case "SENTENCE":
            return contents.totals["sentences"]
    least = given[space.threshold] if space.threshold else 1
    return min(contents.distinct(space.learnt_from, least), contents.entities())
