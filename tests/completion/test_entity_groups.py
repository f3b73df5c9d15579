import numpy as np
import pytest

from sensegraph.completion.entity_groups import EntityGroups
from sensegraph.core.records import Facts
from sensegraph.core.storage import IN_MEMORY, Storage

RELATIONS = ["likes", "type", "owns"]


@pytest.mark.parametrize("on_disk", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_groups_and_their_overlaps_are_those_of_plain_sets(
    seed, on_disk, tmp_path, small_chunks, monkeypatch
):
    monkeypatch.setattr("sensegraph.completion.entity_groups.FACTS_AT_ONCE", 20)
    triples = np.unique(np.random.default_rng(seed).integers(0, [90, 3, 90], (400, 3)), axis=0).tolist()
    facts = [Facts(str(head), [RELATIONS[kind]], [str(tail)]) for head, kind, tail in triples]
    facts.append(Facts("1", ["loaded later", "likes"], ["2", "-1"]))
    storage = Storage(tmp_path) if on_disk else IN_MEMORY
    arrays = EntityGroups.pack(
        facts, lambda ids: np.array(ids, int), RELATIONS, [False, True, False], storage
    )
    groups, triples = EntityGroups(arrays), [each for each in triples if each[0] != each[2]]

    sets = [{each[end] for each in triples if each[1] == kind} for end in (2, 0) for kind in range(3)]
    sets += [{head for head, *rest in triples if rest == [1, tail]} for tail in groups.classes]
    assert sorted(groups.classes) == sorted(sets[1])
    assert [np.concatenate(list(groups.members(at))).tolist() for at in range(len(sets))] == list(
        map(sorted, sets)
    )
    for relation, own in enumerate(sets[:6]):
        shares = {at: len(own & other) / len(own) for at, other in enumerate(sets) if own & other}
        assert dict(zip(*groups.overlaps(relation), strict=True)) == pytest.approx(shares)
