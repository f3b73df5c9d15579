from sensegraph.core.records import Facts
from sensegraph.embeddings.transfer.settings import TransferSettings
from sensegraph.embeddings.transfer.trainer import train
from sensegraph.evaluation.triples import link_prediction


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
    entities, forward, inverse, _ = vectors.values()
    test = [(entities.rows[head], forward.rows[name], entities.rows[tail]) for head, name, tail in hidden]
    chance = 3 / len(cells)
    assert link_prediction(entities.values, forward.values, inverse.values, test, [])["hits@3"] > 8 * chance
