"""Trains TRANSFER on streams of facts, sentences and paths. Without sentences it is TransE."""

import time
from collections.abc import Iterable

import numpy as np
import torch

from sensegraph.core.id_map import IdMap
from sensegraph.core.records import Facts, Sentence
from sensegraph.core.vectors import Array, pack_keys
from sensegraph.embeddings import devices
from sensegraph.embeddings.distributed.group import SINGLE_PROCESS, ProcessGroup
from sensegraph.embeddings.spec import Trained
from sensegraph.embeddings.transfer.model import TransE
from sensegraph.embeddings.transfer.sentence_data import SentenceData, SentenceStreams
from sensegraph.embeddings.transfer.settings import TransferSettings
from sensegraph.embeddings.transfer.state import of_hidden, vectors
from sensegraph.embeddings.transfer.train_loop import TrainLoop
from sensegraph.embeddings.transfer.warm_start import WarmStart
from sensegraph.embeddings.warm_start import Checkpoints, LiveRun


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
    device = devices.checked(settings.device, ranks.world_size > 1)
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
    with devices.reproducible(settings.seed, settings.workers):
        generator = torch.Generator().manual_seed(settings.seed)
        model = TransE(len(entities), len(relations), settings.dim, generator).to(device)
        sentence_data = None
        if streams and any(each.subject != each.object for each in sentences):
            sentence_data = SentenceData(
                streams._replace(sentences=sentences), entities, relations, settings, start
            )
            ranks.broadcast([sentence_data.data.encoded.numpy()])
        started = time.monotonic()
        loop = TrainLoop(
            model,
            sentence_data.data if sentence_data else None,
            torch.Generator(device).manual_seed(settings.seed),
            settings,
            ranks,
        )
        new = None
        if from_live and start:
            from_live.start(tables := loop.tables(), examples[np.tile(in_training, 2)])
            loop.load_tables(tables)
            new = torch.from_numpy(np.tile(from_live.new[in_training], 2))
        metrics |= loop.run(torch.from_numpy(examples[np.tile(in_training, 2)]), new, checkpoints)
        state |= loop.tables()
        if from_live:
            from_live.rotate(state)
            if start:
                from_live.revert_small_moves(state)
            loop.load_tables(state)
        if sentence_data and ranks.is_main:
            state |= of_hidden(sentence_data.hidden()) | sentence_data.fit_ranker(state, examples)
            metrics |= sentence_data.metrics
    return Trained(vectors(state), state, {**metrics, "fit_seconds": round(time.monotonic() - started, 1)})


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
