"""Lists the stored facts that look least likely."""

from sensegraph.core.records import Triple
from sensegraph.graph import predictions, resolution
from sensegraph.prediction import questions
from sensegraph.prediction.live_model import LiveModel
from sensegraph.results import CheckedFact


def least_likely(model: LiveModel, name: str | None, relation: str | None, k: int) -> list[CheckedFact]:
    """Returns `k` facts, of one entity or one relation if that is named. Removed ones are left out."""
    ranker = model.ranker
    entity = -1 if name is None else model.known_number(resolution.entity(model.database, name))
    relations = [model.relation_numbers[id] for id in questions.relations(model, relation)]
    wanted = k
    while True:
        rows, scores = ranker.least_likely(wanted, entity, relations)
        heads, tails = (ranker.entities.take(rows[:, end]) for end in (0, 2))
        entities = model.described([*heads, *tails])
        found = [
            CheckedFact(entities[head], ranker.relations[number], entities[tail], score)
            for head, number, tail, score in zip(
                heads, rows[:, 1].tolist(), tails, scores.tolist(), strict=True
            )
            if head in entities and tail in entities
        ]
        if model.is_behind:
            triples = [Triple(each.head.id, each.relation, each.tail.id) for each in found]
            stored = predictions.stored(model.database, triples)
            found = [each for each, triple in zip(found, triples, strict=True) if triple in stored]
        if len(found) >= k or len(rows) < wanted:
            return found[:k]
        wanted *= 4
