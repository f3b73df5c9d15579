"""Trains MPME on streams of articles and outlinks, and derives the vectors that users see."""

import time
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from sensegraph.core import memory
from sensegraph.core.disk_array import AnyArray, chunks, slices
from sensegraph.core.keys import is_document
from sensegraph.core.packed_keys import PackedKeys
from sensegraph.core.records import Outlinks
from sensegraph.core.storage import IN_MEMORY, Storage
from sensegraph.embeddings.distributed.group import SINGLE_PROCESS, ProcessGroup
from sensegraph.embeddings.mpme import partitioned, rare_entities
from sensegraph.embeddings.mpme.context import context_centres
from sensegraph.embeddings.mpme.corpus import Corpus
from sensegraph.embeddings.mpme.fold_in import fold_in
from sensegraph.embeddings.mpme.footprint import of_training
from sensegraph.embeddings.mpme.settings import MpmeSettings
from sensegraph.embeddings.mpme.state import CENTRED, entities, less_mean, mean, stored, vectors
from sensegraph.embeddings.mpme.warm_start import WarmStart
from sensegraph.embeddings.partitioning.sharding import LEAST_BORROWED
from sensegraph.embeddings.spec import Trained
from sensegraph.embeddings.warm_start import Checkpoints, LiveRun
from sensegraph.errors import TrainingError
from sensegraph.text.segments import TokenizedArticle


def train(
    articles: Iterable[TokenizedArticle],
    outlinks: Iterable[Outlinks],
    folder: Path,
    settings: MpmeSettings,
    held_out: Collection[str] = (),
    *,
    live: LiveRun | None = None,
    changed: Collection[str] = (),
    checkpoints: Checkpoints | None = None,
    ranks: ProcessGroup = SINGLE_PROCESS,
    storage: Storage = IN_MEMORY,
) -> Trained:
    """Trains MPME, and returns its vectors, its state and its metrics.

    Args:
        articles: This rank's share of the articles.
        outlinks: This rank's share of the outlinks.
        folder: Where to keep the temporary file that holds the shards of text.
        settings: The model's settings.
        held_out: The entities whose articles are left out of training. Their outlinks serve only to fold in
            their own vectors afterwards.
        live: The run to rotate the result onto. If it is `warm`, training also starts from it.
        changed: The entities whose articles the live run did not train on as they are now.
        checkpoints: Where to save progress after each epoch, and to resume from.
        ranks: The processes that train together. Only rank 0's result holds anything.
        storage: Where to keep the tables and the links. On disk, they are trained a part at a time.

    Raises:
        UsageError: PyTorch cannot use the device.
        TrainingError: No word and no link is frequent enough to train on, or the words exceed the memory cap.
        DivergedError: A loss grew far beyond that of an untrained model.
    """
    if settings.device != "cpu":
        from sensegraph.embeddings import devices

        devices.checked(settings.device, ranks.world_size > 1)  # It is refused before the graph is read.
    started = time.monotonic()
    outlinks = ranks.all_gather_rows(outlinks, Outlinks._make)
    corpus = Corpus(articles, outlinks, folder, settings, changed, ranks, held_out, storage)
    if not corpus.words and not len(corpus.links):
        raise TrainingError(
            f"No word occurs {settings.min_count} times, and no two linked entities have "
            f"{settings.min_links} links each. Load more, or lower --min-count and --min-links."
        )
    if not storage.on_disk and settings.device == "cpu" and ranks.world_size == 1:
        storage = _checked_storage(corpus, settings, live is not None, folder)
    streamed = time.monotonic()
    from_live = WarmStart(corpus, live, storage) if live else None
    warm = from_live if live and live.warm else None
    if storage.on_disk:
        tables, losses = partitioned.fit(corpus, settings, warm, checkpoints, ranks, storage)
    else:
        tables, losses = _fit_in_memory(corpus, settings, warm, checkpoints, ranks)
    if ranks.world_size > 1 and storage.on_disk:
        # The context centres must not take more memory than this rank's shard did.
        shard = sum(table.nbytes for table in tables.values()) / ranks.world_size
        storage = replace(storage, room=min(storage.room, max(shard, LEAST_BORROWED)))
    if not ranks.is_main:
        del tables
        _centres(corpus, None, settings, ranks, storage)
        return Trained({}, {}, {})
    if from_live:
        from_live.rotate(tables)
    fitted = time.monotonic()
    state = _state(corpus, tables, settings, warm, ranks, storage)
    sizes = {"tokens": corpus.tokens}
    sizes |= {name: len(getattr(corpus, name)) for name in ("words", "senses", "entities")}
    sizes["entities"] -= sum(map(is_document, corpus.entities))
    sizes["held_out"] = len(held_out)
    seconds = {"stream_seconds": round(streamed - started, 1), "fit_seconds": round(fitted - streamed, 1)}
    return Trained(vectors(state), state, sizes | losses | seconds)


def _checked_storage(corpus: Corpus, settings: MpmeSettings, has_live_run: bool, folder: Path) -> Storage:
    """Says where the tables fit. A job chose memory by an estimate of the words, which may have been low."""
    counts = {"entities": len(corpus.entity_rows), "links": len(corpus.links), "articles": 0, "mentions": 0}
    counts |= {"words": len(corpus.words), "senses": len(corpus.senses)}
    needs = of_training(counts, settings, has_live_run)
    return memory.storage("mpme", needs, memory.cap(settings.memory, needs), folder)


def _fit_in_memory(
    corpus: Corpus,
    settings: MpmeSettings,
    warm: WarmStart | None,
    checkpoints: Checkpoints | None,
    ranks: ProcessGroup,
) -> tuple[dict[str, AnyArray], dict[str, float]]:
    """Imports PyTorch, whose memory a job on disk does without."""
    from sensegraph.embeddings import devices
    from sensegraph.embeddings.mpme.train_loop import fit

    device = devices.checked(settings.device, ranks.world_size > 1)
    with devices.reproducible(settings.seed, settings.workers):
        model, losses = fit(corpus, settings, warm, checkpoints, ranks, device)
    return dict(model.arrays()), losses


def _state(
    corpus: Corpus,
    tables: dict[str, AnyArray],
    settings: MpmeSettings,
    warm: WarmStart | None,
    ranks: ProcessGroup,
    storage: Storage,
) -> dict[str, AnyArray]:
    """Returns the arrays to store. It takes each table out of `tables`, which frees its space.

    The state is stored at a lower precision. The published vectors are derived from it, and not from the
    tables, so that a rollback can reproduce them exactly.
    """
    state = {name: stored(tables.pop(name), settings.lean, storage) for name in list(tables)}
    state |= {f"{name}_mean": mean(state[name]) for name in CENTRED}
    state |= {name: getattr(corpus, name).packed for name in ("words", "senses", "entities")}
    state["word_counts"] = corpus.word_counts
    if warm:
        warm.revert_small_moves(state)
    placed, state["placed"] = fold_in(
        entities(state), settings.dim, corpus.degrees, corpus.withheld, settings.min_links, storage
    )
    if len(rare := rare_entities.rows(corpus, settings.min_links, corpus.entities.find(placed))):
        rows = chain(chunks(state["placed"]), rare_entities.vectors(corpus, state, rare))
        state["placed"] = stored(storage.joined(rows), settings.lean, storage)
        placed = PackedKeys.of(chain(placed, corpus.entities.subset(rare, storage)), storage)
    state["placed_entities"] = placed.packed
    state["context"] = stored(_centres(corpus, state, settings, ranks, storage), settings.lean, storage)
    if warm:
        warm.revert_small_context_moves(state["context"])
    return state


def _centres(
    corpus: Corpus,
    state: dict[str, AnyArray] | None,
    settings: MpmeSettings,
    ranks: ProcessGroup,
    storage: Storage,
) -> AnyArray:
    """Returns the senses' context centres. Every rank adds its text to them, and rank 0 has the state."""
    words = storage.zeros((len(corpus.words), settings.dim), np.float32)
    if state:
        text = less_mean(state, "text")
        for part in slices(len(words), 4 * settings.dim):
            words[part] = text(part)
    ranks.broadcast([words])
    return context_centres(corpus, words, settings.window, ranks, storage)
