"""Trains MPME on streams of articles and outlinks, and derives the vectors that users see."""

import time
from collections.abc import Collection, Iterable, Iterator
from typing import IO

import numpy as np

from sensegraph import tokenizer
from sensegraph.embeddings.mpme.context import context_centres
from sensegraph.embeddings.mpme.corpus import Corpus
from sensegraph.embeddings.mpme.fitting import fit
from sensegraph.embeddings.mpme.placing import place
from sensegraph.embeddings.settings import MpmeSettings
from sensegraph.errors import TrainingError
from sensegraph.records import Outlinks, Text
from sensegraph.vectors import Array, Trained, Vectors, pack_keys

FEWEST_TO_CENTRE = 10
"""Centring would turn two vectors into opposites, and one into zero."""


def train(
    texts: Iterable[Text],
    outlinks: Iterable[Outlinks],
    cache_file: IO[bytes],
    settings: MpmeSettings,
    held_out: Collection[str] = (),
) -> Trained:
    """The text and outlinks of the `held_out` entities teach no vector but each one's own."""
    started = time.monotonic()
    withheld: list[Outlinks] = []

    def taught() -> Iterator[Outlinks]:
        for links in outlinks:
            if links.entity in held_out:
                withheld.append(links)
            else:
                yield links

    corpus = Corpus((text for text in texts if text.entity not in held_out), taught(), cache_file, settings)
    if not corpus.words and not corpus.links.nnz:
        raise TrainingError(
            f"No word occurs {settings.min_count} times, and no two linked entities have "
            f"{settings.min_links} links each. Load more, or lower --min-count and --min-links."
        )
    streamed = time.monotonic()
    model, losses = fit(corpus, settings)
    fitted = time.monotonic()

    # The state is kept at half precision. The vectors come from it, so it can give them again exactly.
    state = {name: table.detach().half().contiguous().numpy() for name, table in model.named_parameters()}
    del model
    text, state["text_mean"] = _centred(state["text"].astype(np.float32))
    inputs, state["entity_mean"] = _centred(state["entity"].astype(np.float32))
    outputs, state["entity_output_mean"] = _centred(state["entity_output"].astype(np.float32))
    # Inputs alone say which entities are alike. With the outputs, they also say which are linked.
    entities = Vectors(corpus.entities, inputs).unit() + Vectors(corpus.entities, outputs).unit()
    trained = Vectors(corpus.entities, entities)
    placed = place(trained, np.diff(corpus.links.indptr), withheld, settings.min_links)
    state |= {"placed": placed.values, "placed_entities": pack_keys(placed.keys)}
    words, senses = np.split(text, [len(corpus.words)])
    state["context"] = context_centres(corpus, words, settings.window).astype(np.float16)
    state |= {name: pack_keys(getattr(corpus, name)) for name in ("words", "senses", "entities")}
    state |= {"word_counts": corpus.word_counts, "tokenizer_version": np.array([tokenizer.VERSION])}

    with_context = np.flatnonzero(state["context"].any(axis=1))
    vectors = {
        "Entity.embedding": trained.updated(placed),
        "Sense.embedding": Vectors(corpus.senses, senses),
        "Sense.context": Vectors(
            [corpus.senses[row] for row in with_context], state["context"][with_context]
        ),
        "Word.embedding": Vectors(corpus.words, words, corpus.word_counts),
    }
    sizes = {"tokens": corpus.tokens, "words": len(words), "senses": len(senses), "entities": len(entities)}
    sizes["held_out"] = len(held_out)
    seconds = {"stream_seconds": round(streamed - started, 1), "fit_seconds": round(fitted - streamed, 1)}
    return Trained(vectors, state, sizes | losses | seconds)


def _centred(table: Array) -> tuple[Array, Array]:
    """Trained vectors share a direction that says nothing, and that crowds them together in an index."""
    mean = np.zeros(table.shape[1], np.float32)
    if len(table) >= FEWEST_TO_CENTRE:
        mean[:] = table.mean(axis=0, dtype=np.float64)
    table -= mean
    return table, mean
