import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from sensegraph.embeddings.settings import TransferSettings
from sensegraph.embeddings.transfer.model import TransE
from sensegraph.embeddings.transfer.training import train
from sensegraph.evaluation.triples import link_prediction
from sensegraph.records import Facts

ENTITY = st.integers(0, 4)


@given(st.lists(st.tuples(ENTITY, st.integers(0, 3), ENTITY), min_size=1), st.lists(ENTITY, min_size=1))
def test_the_loss_is_the_cross_entropy_of_the_energies(triples, negatives):
    model = TransE(5, 2, 3, torch.Generator().manual_seed(0))
    for table in model.parameters():
        table.data *= 100
    entity, relation = model.entity.tolist(), model.relation.tolist()
    expected = 0
    for h, r, t in triples:
        point = [a + b for a, b in zip(entity[h], relation[r], strict=True)]
        candidates = [t, *(wrong for wrong in (h, *negatives) if wrong != t)]
        weights = [math.exp(-(math.dist(point, entity[each]) ** 2) / 2) for each in candidates]
        expected += -math.log(weights[0] / sum(weights)) + 0.1 * math.hypot(*entity[h], *entity[t]) ** 2
    found = model.loss(torch.tensor(triples), torch.tensor(negatives), 0.1)
    assert found.item() == pytest.approx(expected / len(triples), rel=1e-4)


def test_unseen_steps_on_a_grid_are_predicted():
    cells = [(x, y) for x in range(8) for y in range(8)]
    moves = {"east": (1, 0), "north": (0, 1), "northeast": (1, 1)}
    triples = [
        (str((x, y)), name, str((x + a, y + b)))
        for x, y in cells
        for name, (a, b) in moves.items()
        if (x + a, y + b) in cells
    ]
    hidden = triples[5::12]
    facts = [Facts(head, [name], [tail]) for head, name, tail in triples if (head, name, tail) not in hidden]
    vectors = train(facts, TransferSettings(dim=8, epochs=40, workers=1)).vectors
    entities, forward, inverse = vectors.values()
    test = [(entities.rows[head], forward.rows[name], entities.rows[tail]) for head, name, tail in hidden]
    chance = 3 / len(cells)
    assert link_prediction(entities.values, forward.values, inverse.values, test, [])["hits@3"] > 8 * chance
