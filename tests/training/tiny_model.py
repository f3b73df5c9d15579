"""A whole model in one file: an entity's vector is a random projection of its (relation, tail) pairs."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np

from sensegraph.core.settings import setting
from sensegraph.core.spaces import Space
from sensegraph.core.vectors import EmbeddingTable, pack_keys, unit, unpack_keys
from sensegraph.embeddings.settings import VectorSettings
from sensegraph.embeddings.spec import GateScores, ModelSpec, Trained

SPACE = Space("tiny", "Entity", "tinyEmbedding", name="tiny", index="entity_tiny_embedding")


@dataclass(frozen=True)
class TinySettings(VectorSettings):
    noise: float = setting(0.01, "How much noise to add to each vector.", 0)


class Shards(EmbeddingTable):
    """Keeps the even and the odd rows apart, to show that no caller needs a table to be one array."""

    def __init__(self, keys, even, odd):
        self.keys, self.counts, self._shards = keys, None, (even, odd)

    @property
    def dim(self):
        return self._shards[0].shape[1]

    def take(self, rows):
        return np.array([self._shards[row % 2][row // 2] for row in rows], np.float32).reshape(-1, self.dim)


def vectors(state):
    return {str(SPACE): Shards(unpack_keys(state["heads"]), state["even"], state["odd"])}


def train(context, settings):
    def direction(*names):
        return np.random.default_rng([settings.seed, crc32(" ".join(names).encode())]).normal(
            size=settings.dim
        )

    facts = sorted(context.feed.facts())
    rows = [
        sum(map(direction, relations, tails)) + settings.noise * direction(head)
        for head, relations, tails in facts
    ]
    table = np.array(rows, np.float32)
    state = {"heads": pack_keys(each.head for each in facts), "even": table[::2], "odd": table[1::2]}
    return Trained(vectors(state), state, {"entities": len(facts), "warm": float(bool(context.live))})


def gate(feed, live, new):
    """Scores each entity by its cosine with the entity that follows it."""
    tables = live.vectors[str(SPACE)], new.vectors[str(SPACE)]
    shared = sorted(tables[0].rows.keys() & tables[1].rows.keys())
    scores = [(rows[1:] * rows[:-1]).sum(axis=1) for rows in (unit(table.lookup(shared)) for table in tables)]
    return {"tiny": GateScores(*scores, held_out=False)}


SPEC = ModelSpec(
    name="tiny",
    settings=TinySettings,
    needs=("facts",),
    spaces=(SPACE,),
    train=train,
    vectors=vectors,
    gate=gate,
    rotation_invariant=False,
)
