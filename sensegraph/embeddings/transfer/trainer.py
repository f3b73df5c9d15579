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
    language: SentenceStreams | None = None,
    *,
    live: LiveRun | None = None,
    gated: bool = False,
    checkpoints: Checkpoints | None = None,
    ranks: ProcessGroup = SINGLE_PROCESS,
) -> Trained:
    """A `gated` run sets some facts aside, on which to compare it with the `live` one.

    Each rank is given its share of the facts and sentences. Only rank 0's result has the ranker.
    """
    device = devices.checked(settings.device, ranks.world_size > 1)
    sentences = (
        sorted(ranks.all_gather_rows(language.sentences, lambda row: Sentence(*row))) if language else []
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
    warming = WarmStart(live, entities, relations, triples) if live else None
    start = live if live and live.warm else None
    taught = np.ones(len(triples), bool)
    if warming and gated:
        withheld, probes = warming.probes()
        taught[withheld], state = False, state | probes
    with devices.reproducible(settings.seed, settings.workers):
        generator = torch.Generator().manual_seed(settings.seed)
        model = TransE(len(entities), len(relations), settings.dim, generator).to(device)
        part = None
        if language and any(each.subject != each.object for each in sentences):
            part = SentenceData(language._replace(sentences=sentences), entities, relations, settings, start)
            ranks.broadcast([part.data.encoded.numpy()])
        started = time.monotonic()
        fitting = TrainLoop(
            model,
            part.data if part else None,
            torch.Generator(device).manual_seed(settings.seed),
            settings,
            ranks,
        )
        new = None
        if warming and start:
            warming.start(tables := fitting.tables(), examples[np.tile(taught, 2)])
            fitting.adopt(tables)
            new = torch.from_numpy(np.tile(warming.new[taught], 2))
        metrics |= fitting.run(torch.from_numpy(examples[np.tile(taught, 2)]), new, checkpoints)
        state |= fitting.tables()
        if warming:
            warming.rotate(state)
            if start:
                warming.settle(state)
            fitting.adopt(state)
        if part and ranks.is_main:
            state |= of_hidden(part.hidden()) | part.fit_ranker(state, examples)
            metrics |= part.metrics
    return Trained(vectors(state), state, {**metrics, "fit_seconds": round(time.monotonic() - started, 1)})


def numbered(facts: Iterable[Facts], sentences: Iterable[Sentence]) -> tuple[list[str], list[str], Array]:
    """Entities, relations, and their triples as rows, all in an order that the stream's does not affect."""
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
    return np.concatenate([triples, triples[:, ::-1] + np.array([0, relations, 0], np.int32)])
