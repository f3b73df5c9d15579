import pytest
import torch

from sensegraph.embeddings.distributed.delta_sync import DeltaSync


def merged(name, own, theirs):
    """Rank 0's table of ones after it has made one change to row 1, and rank 1 another to rows 1 and 2."""
    table, sent = torch.ones(4, 2), []
    others = iter([torch.tensor([1, 2]), torch.tensor([theirs, theirs])])
    merging = DeltaSync({name: table}, lambda part: sent.append(part.tolist()) or [part, next(others)])
    table[1] += torch.tensor(own)
    merging()
    assert sent == [[1], [own]]
    assert (table - 1)[[0, 2, 3]].tolist() == [[0, 0], theirs, [0, 0]]
    return (table[1] - 1).tolist()


@pytest.mark.parametrize(
    ("name", "theirs", "expected"),
    [
        ("entity", [0.0, 2.0], [2, 2]),
        ("entity", [2.0, 0.0], [2, 0]),
        ("entity", [-2.0, 0.0], [0, 0]),
        ("entity_adagrad", [2.0, 0.0], [4, 0]),
    ],
)
def test_only_touched_rows_are_sent_and_a_change_that_both_made_counts_once(name, theirs, expected):
    assert merged(name, [2.0, 0.0], theirs) == expected
