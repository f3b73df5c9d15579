"""Each loss against its formula, worked out with plain Python."""

import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from sensegraph.embeddings.transfer.losses import Margin, Softmax
from sensegraph.embeddings.transfer.model import NO_HOP, TransE
from sensegraph.embeddings.transfer.settings import TransferSettings

ENTITY, RELATION = st.integers(0, 4), st.integers(0, 3)
SETTINGS = TransferSettings(regularisation=0.1, margin=2)
MODEL = TransE(5, 2, 3, torch.Generator().manual_seed(0))
for table in MODEL.parameters():
    table.data *= 100
E, R = MODEL.entity.tolist(), MODEL.relation.tolist()
F = [0.5, -1.0, 0.25]


def loss(kind, *draws):
    """A loss whose random draws are these, in turn."""
    upcoming = iter(draws)
    return kind(MODEL, SETTINGS, lambda *_: torch.tensor(next(upcoming)))


def plus(*vectors):
    return [sum(parts) for parts in zip(*vectors, strict=True)]


def energy(point, target):
    return math.dist(point, target) ** 2 / 2


def cross_entropy(point, right, wrong):
    return energy(point, right) + math.log(sum(math.exp(-energy(point, each)) for each in [right, *wrong]))


def tail_loss(head, translation, tail, negatives):
    wrong = [E[each] for each in (head, *negatives) if each != tail]
    return (
        cross_entropy(plus(E[head], translation), E[tail], wrong) + 0.1 * math.hypot(*E[head], *E[tail]) ** 2
    )


def padded(path):
    return [*path, *[NO_HOP] * (4 - len(path))]


@given(st.lists(st.tuples(ENTITY, RELATION, ENTITY), min_size=1), st.lists(ENTITY, min_size=1))
def test_the_knowledge_loss_is_the_cross_entropy_of_the_energies(triples, negatives):
    found = loss(Softmax, negatives).knowledge(*torch.tensor(triples).T)
    assert found.item() == pytest.approx(
        sum(tail_loss(h, R[r], t, negatives) for h, r, t in triples), rel=1e-4
    )


@given(ENTITY, ENTITY, st.lists(ENTITY, min_size=1))
def test_a_sentence_is_asked_for_both_its_entities(subject, object, negatives):
    found = loss(Softmax, negatives).sentence(
        torch.tensor([subject]), torch.tensor([F]), torch.tensor([object])
    )
    expected = tail_loss(subject, F, object, negatives) + tail_loss(
        object, [-x for x in F], subject, negatives
    )
    assert found.item() == pytest.approx(expected, rel=1e-4)


@given(st.lists(RELATION, min_size=1, max_size=4), st.lists(st.tuples(*[RELATION] * 4), min_size=1))
def test_a_path_is_set_against_other_paths_of_its_length(path, drawn):
    others = [each[: len(path)] for each in drawn if list(each[: len(path)]) != path]
    sums = [plus(*(R[r] for r in each)) for each in (path, *others)]
    found = loss(Softmax, drawn).path(torch.tensor([F]), torch.tensor([padded(path)]))
    assert found.item() == pytest.approx(cross_entropy(F, sums[0], sums[1:]), rel=1e-3, abs=1e-4)


@given(st.tuples(ENTITY, RELATION, ENTITY), st.integers(0, 2), RELATION, ENTITY)
def test_the_margin_loss_replaces_a_facts_head_tail_or_relation(fact, part, relation, entity):
    h, r, t = fact
    h2, r2, t2 = [(entity, r, t), (h, r, entity), (h, relation, t)][part]
    expected = max(0, energy(plus(E[h], R[r]), E[t]) + 2 - energy(plus(E[h2], R[r2]), E[t2]))
    found = loss(Margin, [part], [relation], [entity]).knowledge(*torch.tensor([fact]).T)
    assert found.item() == pytest.approx(expected, abs=1e-4)


@given(ENTITY, ENTITY, st.integers(0, 1), ENTITY)
def test_the_margin_loss_replaces_a_sentences_subject_or_object(h, t, part, entity):
    h2, t2 = [(entity, t), (h, entity)][part]
    expected = max(0, energy(plus(E[h], F), E[t]) + 2 - energy(plus(E[h2], F), E[t2]))
    found = loss(Margin, [part], [entity]).sentence(torch.tensor([h]), torch.tensor([F]), torch.tensor([t]))
    assert found.item() == pytest.approx(expected, abs=1e-4)


@given(st.lists(RELATION, min_size=1, max_size=4), st.tuples(*[RELATION] * 4))
def test_the_margin_loss_replaces_a_paths_relations(path, drawn):
    right, wrong = (energy(F, plus(*(R[r] for r in each))) for each in (path, drawn[: len(path)]))
    found = loss(Margin, [drawn]).path(torch.tensor([F]), torch.tensor([padded(path)]))
    assert found.item() == pytest.approx(max(0, right + 2 - wrong), abs=1e-3)
