"""Trains TRANSFER on streams of facts, sentences and paths. Without sentences it is TransE."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from sensegraph.core.id_map import IdMap
from sensegraph.core.records import Facts, Sentence
from sensegraph.core.vectors import Array, pack_keys
from sensegraph.embeddings.distributed.group import SINGLE_PROCESS, ProcessGroup
from sensegraph.embeddings.spec import Trained
from sensegraph.embeddings.transfer.kernel_descent import KernelDescent, has_kernel
from sensegraph.embeddings.transfer.sentence_streams import SentenceStreams
from sensegraph.embeddings.transfer.settings import TransferSettings
from sensegraph.embeddings.transfer.state import of_hidden, vectors
from sensegraph.embeddings.transfer.train_loop import Descent, fit
from sensegraph.embeddings.transfer.warm_start import WarmStart
from sensegraph.embeddings.warm_start import Checkpoints, LiveRun

if TYPE_CHECKING:
    from sensegraph.embeddings.transfer.sentence_data import SentenceData


def train(
    facts: Iterable[Facts],
    settings: TransferSettings,
    streams: SentenceStreams | None = None,
    *,
    live: LiveRun | None = None,
    gated: bool = False,
    checkpoints: Checkpoints | None = None,
    ranks: ProcessGroup = SINGLE_PROCESS,
) -> Trained:
    """Trains TRANSFER, and returns its vectors, its state and its metrics.

    Args:
        facts: This rank's share of the facts.
        settings: The model's settings.
        streams: This rank's share of the sentences, with the entities' names and a way to find paths. Without
            sentences, only TransE is trained.
        live: The run to rotate the result onto. If it is `warm`, training also starts from it.
        gated: Whether to set some facts aside, on which the gate compares the result with the live run.
        checkpoints: Where to save progress after each epoch, and to resume from.
        ranks: The processes that train together. Only rank 0's result has the path ranker.

    Raises:
        UsageError: PyTorch cannot use the device, or the encoder needs a package that is not installed.
        TrainingError: The pretrained encoder cannot be loaded.
        IncompatibleRunError: The encoder's dimension differs from that of the run to start from.
        DivergedError: A loss is not finite, or is far beyond that of an untrained model.
    """
    if settings.device != "cpu":
        from sensegraph.embeddings import devices

        devices.checked(settings.device, ranks.world_size > 1)  # It is refused before the graph is read.
    sentences = (
        sorted(ranks.all_gather_rows(streams.sentences, lambda row: Sentence(*row))) if streams else []
    )
    facts = ranks.all_gather_rows(facts, Facts._make)
    entities, relations, triples = numbered(facts, sentences)
    examples = with_inverses(triples, len(relations))
    metrics: dict[str, float] = {
        "triples": len(triples),
        "entities": len(entities),
        "relations": len(relations),
    }
    state = {"entities": pack_keys(entities), "relations": pack_keys(relations)}
    from_live = WarmStart(live, entities, relations, triples) if live else None
    start = live if live and live.warm else None
    in_training = np.ones(len(triples), bool)
    if from_live and gated:
        withheld, probes = from_live.probes()
        in_training[withheld], state = False, state | probes
    if streams and any(each.subject != each.object for each in sentences):
        streams = streams._replace(sentences=sentences)
    else:
        streams = None
    with _descent(entities, relations, streams, settings, start, ranks) as (descent, sentence_data):
        started = time.monotonic()
        trained_on, new = examples[np.tile(in_training, 2)], None
        if from_live and start:
            from_live.start(tables := descent.tables(), trained_on)
            descent.load_tables(tables)
            new = np.tile(from_live.new[in_training], 2)
        new_sentences = sentence_data.new if sentence_data else np.zeros(0, bool)
        metrics |= fit(descent, trained_on, new, new_sentences, settings, checkpoints, ranks)
        state |= descent.tables()
        if from_live:
            from_live.rotate(state)
            if start:
                from_live.revert_small_moves(state)
            descent.load_tables(state)
        if sentence_data and ranks.is_main:
            state |= of_hidden(sentence_data.hidden()) | sentence_data.fit_ranker(state, examples)
            metrics |= sentence_data.metrics
    return Trained(vectors(state), state, {**metrics, "fit_seconds": round(time.monotonic() - started, 1)})


@contextmanager
def _descent(
    entities: list[str],
    relations: list[str],
    streams: SentenceStreams | None,
    settings: TransferSettings,
    start: LiveRun | None,
    ranks: ProcessGroup,
) -> Iterator[tuple[Descent, "SentenceData | None"]]:
    """Yields an untrained model, and its sentences if it has any.

    PyTorch takes seconds to import, so it is left out when the kernel can take every step.
    """
    if not streams and has_kernel(settings) and settings.device == "cpu" and ranks.world_size == 1:
        yield KernelDescent.untrained(len(entities), len(relations), settings), None
        return
    import torch

    from sensegraph.embeddings import devices
    from sensegraph.embeddings.transfer.model import TransE
    from sensegraph.embeddings.transfer.sentence_data import SentenceData
    from sensegraph.embeddings.transfer.torch_descent import TorchDescent

    device = devices.checked(settings.device, ranks.world_size > 1)
    with devices.reproducible(settings.seed, settings.workers):
        generator = torch.Generator().manual_seed(settings.seed)
        model = TransE(len(entities), len(relations), settings.dim, generator).to(device)
        sentence_data = SentenceData(streams, entities, relations, settings, start) if streams else None
        if sentences := sentence_data.data if sentence_data else None:
            ranks.broadcast([sentences.encoded.numpy()])
        yield TorchDescent(model, sentences, torch.Generator(device), settings), sentence_data


def numbered(facts: Iterable[Facts], sentences: Iterable[Sentence]) -> tuple[list[str], list[str], Array]:
    """Returns the entity ids, the relation ids and the triples as rows of [head, relation, tail].

    Their order does not depend on the order of the stream.
    """
    entities, relations = IdMap(), IdMap()
    entities.numbers([entity for each in sentences for entity in each[:2]])
    parts = [
        np.stack([np.full(len(tails), entities[head]), relations.numbers(names), entities.numbers(tails)], 1)
        for head, names, tails in facts
    ]
    heads, names, tails = np.concatenate(parts).T
    (entity_ids, entity_rows), (relation_ids, name_rows) = entities.select(), relations.select()
    triples = np.stack([entity_rows[heads], name_rows[names], entity_rows[tails]], 1)
    return entity_ids, relation_ids, triples[np.lexsort(triples.T)]


def with_inverses(triples: Array, relations: int) -> Array:
    """Returns the triples followed by their inverses, [tail, relation + `relations`, head]."""
    return np.concatenate([triples, triples[:, ::-1] + np.array([0, relations, 0], np.int32)])
