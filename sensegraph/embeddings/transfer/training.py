"""Trains TransE on a stream of facts."""

import math
from collections.abc import Iterable

import numpy as np
import torch

from sensegraph.embeddings.numbering import Numbering
from sensegraph.embeddings.settings import TransferSettings
from sensegraph.embeddings.transfer.model import TransE
from sensegraph.errors import DivergedError, UsageError
from sensegraph.progress import progress
from sensegraph.records import Facts
from sensegraph.vectors import Array, Trained, Vectors, pack_keys

FEWEST_STEPS = 32
"""In an epoch. A small graph gets smaller batches, or it would learn nothing."""


def train(facts: Iterable[Facts], settings: TransferSettings) -> Trained:
    device = _device(settings.device)
    entities, relations, triples = _numbered(facts)
    generator = torch.Generator().manual_seed(settings.seed)
    model = TransE(len(entities), len(relations), settings.dim, generator).to(device)
    optimiser = torch.optim.Adagrad(model.parameters(), settings.learning_rate)
    examples = torch.from_numpy(
        np.concatenate([triples, triples[:, ::-1] + np.array([0, len(relations), 0], np.int32)])
    )
    threads = torch.get_num_threads()
    torch.set_num_threads(settings.workers)
    try:
        with torch.sparse.check_sparse_tensor_invariants(False):  # type: ignore[no-untyped-call]
            loss = _fit(model, optimiser, examples, generator, settings)
    finally:
        torch.set_num_threads(threads)

    state = {"entities": pack_keys(entities), "relations": pack_keys(relations)}
    for name, table in model.named_parameters():
        state[name] = table.numpy(force=True)
        state[f"{name}_adagrad"] = optimiser.state[table]["sum"].numpy(force=True)
    forward, inverse = np.split(state["relation"], 2)
    vectors = {
        "Entity.factEmbedding": Vectors(entities, state["entity"]),
        "Relation.embedding": Vectors(relations, forward),
        "Relation.inverseEmbedding": Vectors(relations, inverse),
    }
    sizes = {"triples": len(triples), "entities": len(entities), "relations": len(relations)}
    return Trained(vectors, state, {**sizes, "knowledge_loss": loss})


def _fit(
    model: TransE,
    optimiser: torch.optim.Optimizer,
    examples: torch.Tensor,
    generator: torch.Generator,
    settings: TransferSettings,
) -> float:
    """Returns the mean loss of the last epoch."""
    device = model.entity.device
    size = min(settings.batch_size, math.ceil(len(examples) / FEWEST_STEPS))
    steps = math.ceil(len(examples) / size)
    with progress("train transfer", settings.epochs, " epochs") as advance:
        for epoch in range(settings.epochs):
            total = torch.zeros((), device=device)
            for step, batch in enumerate(
                torch.split(torch.randperm(len(examples), generator=generator), size)
            ):
                left = 1 - (epoch + step / steps) / settings.epochs
                optimiser.param_groups[0]["lr"] = left * settings.learning_rate
                negatives = torch.randint(len(model.entity), (settings.negatives,), generator=generator)
                loss = model.loss(
                    examples[batch].long().to(device), negatives.to(device), settings.regularisation
                )
                optimiser.zero_grad()
                torch.autograd.backward(loss)
                optimiser.step()
                total += loss.detach()
                advance(1 / steps)
    mean = total.item() / steps
    if not mean < 2 * math.log(1 + settings.negatives):
        raise DivergedError("transfer", settings.epochs)
    return mean


def _numbered(facts: Iterable[Facts]) -> tuple[list[str], list[str], Array]:
    """Entities, relations, and their triples as rows, all in an order that the stream's does not affect."""
    entities, relations = Numbering(), Numbering()
    parts = [
        np.stack([np.full(len(tails), entities[head]), relations.numbers(names), entities.numbers(tails)], 1)
        for head, names, tails in facts
    ]
    heads, names, tails = np.concatenate(parts).T
    (entity_ids, entity_rows), (relation_ids, relation_rows) = entities.select(), relations.select()
    triples = np.stack([entity_rows[heads], relation_rows[names], entity_rows[tails]], 1)
    return entity_ids, relation_ids, triples[np.lexsort(triples.T)]


def _device(name: str) -> torch.device:
    try:
        torch.zeros(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0].partition(". ")[0]
        raise UsageError(f'PyTorch cannot use the device "{name}": {reason}. Try --device cpu.') from error
    return torch.device(name)
