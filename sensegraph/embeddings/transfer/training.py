"""Trains TRANSFER on streams of facts, sentences and paths. Without sentences it is TransE."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import torch

from sensegraph.embeddings.continuing import Checkpoints, Live
from sensegraph.embeddings.numbering import Numbering
from sensegraph.embeddings.settings import TransferSettings
from sensegraph.embeddings.transfer.fitting import Fitting
from sensegraph.embeddings.transfer.language import Language, SentencePart
from sensegraph.embeddings.transfer.model import TransE
from sensegraph.embeddings.transfer.state import of_hidden, vectors
from sensegraph.embeddings.transfer.warming import Warming
from sensegraph.errors import UsageError
from sensegraph.records import Facts
from sensegraph.vectors import Array, Trained, pack_keys


def train(
    facts: Iterable[Facts],
    settings: TransferSettings,
    language: Language | None = None,
    *,
    live: Live | None = None,
    gated: bool = False,
    checkpoints: Checkpoints | None = None,
) -> Trained:
    """A `gated` run sets some facts aside, on which to compare it with the `live` one."""
    device = _device(settings.device)
    sentences = sorted(language.sentences) if language else []
    entities, relations, triples = _numbered(facts, {entity for each in sentences for entity in each[:2]})
    examples = np.concatenate([triples, triples[:, ::-1] + np.array([0, len(relations), 0], np.int32)])
    metrics: dict[str, float] = {
        "triples": len(triples),
        "entities": len(entities),
        "relations": len(relations),
    }
    state = {"entities": pack_keys(entities), "relations": pack_keys(relations)}
    warming = Warming(live, entities, relations, triples) if live else None
    start = live if live and live.warm else None
    taught = np.ones(len(triples), bool)
    if warming and gated:
        withheld, probes = warming.probes()
        taught[withheld], state = False, state | probes
    with _reproducible(settings):
        generator = torch.Generator().manual_seed(settings.seed)
        model = TransE(len(entities), len(relations), settings.dim, generator).to(device)
        part = None
        if language and any(each.subject != each.object for each in sentences):
            part = SentencePart(language._replace(sentences=sentences), entities, relations, settings, start)
            part.data.network.to(device)
        started = time.monotonic()
        fitting = Fitting(model, part.data if part else None, generator, settings)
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
        if part:
            state |= of_hidden(part.hidden()) | part.fit_ranker(state, examples)
            metrics |= part.metrics
    return Trained(vectors(state), state, {**metrics, "fit_seconds": round(time.monotonic() - started, 1)})


def _numbered(facts: Iterable[Facts], others: Iterable[str]) -> tuple[list[str], list[str], Array]:
    """Entities, relations, and their triples as rows, all in an order that the stream's does not affect."""
    entities, relations = Numbering(), Numbering()
    entities.numbers(list(others))
    parts = [
        np.stack([np.full(len(tails), entities[head]), relations.numbers(names), entities.numbers(tails)], 1)
        for head, names, tails in facts
    ]
    heads, names, tails = np.concatenate(parts).T
    (entity_ids, entity_rows), (relation_ids, name_rows) = entities.select(), relations.select()
    triples = np.stack([entity_rows[heads], name_rows[names], entity_rows[tails]], 1)
    return entity_ids, relation_ids, triples[np.lexsort(triples.T)]


@contextmanager
def _reproducible(settings: TransferSettings) -> Iterator[None]:
    """Sets PyTorch's threads and seed, and gives the caller's back afterwards."""
    threads = torch.get_num_threads()
    torch.set_num_threads(settings.workers)
    try:
        with torch.random.fork_rng([]), torch.sparse.check_sparse_tensor_invariants(False):  # type: ignore[no-untyped-call]
            torch.default_generator.manual_seed(settings.seed)
            yield
    finally:
        torch.set_num_threads(threads)


def _device(name: str) -> torch.device:
    try:
        torch.zeros(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0].partition(". ")[0]
        raise UsageError(f'PyTorch cannot use the device "{name}": {reason}. Try --device cpu.') from error
    return torch.device(name)
