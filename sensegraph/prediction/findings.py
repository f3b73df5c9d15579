"""Writes a run's rules and its least likely facts into the graph, where an analyst can read them."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from sensegraph.captions import relation_name
from sensegraph.core.batching import batches
from sensegraph.core.disk_array import AnyArray
from sensegraph.graph import lookup, predictions, runs
from sensegraph.graph.database import Database
from sensegraph.results import Run

if TYPE_CHECKING:
    from sensegraph.embeddings.fact_ranker.model import FactRanker

UNLIKELY_FACTS = 1000


def publish(database: Database, run: Run, state: Mapping[str, AnyArray] | None) -> None:
    """Replaces the findings of the model's other runs by this one's. Without a state, it has none."""
    if state:
        from sensegraph.embeddings.fact_ranker.model import FactRanker

        ranker = FactRanker(state)
        facts, scores = ranker.least_likely(UNLIKELY_FACTS)
        ids = ranker.entities
        unlikely = [
            {"head": ids[head], "relation": ranker.relations[relation], "tail": ids[tail]}
            | {"score": score, "rank": rank}
            for rank, ((head, relation, tail), score) in enumerate(
                zip(facts.tolist(), scores.tolist(), strict=True), 1
            )
        ]
        predictions.write_findings(database, run.id, _rules(database, ranker), unlikely)
    others = [each.id for each in runs.every(database) if each.model == run.model and each.id != run.id]
    predictions.delete_findings(database, others)


def _rules(database: Database, ranker: "FactRanker") -> Iterator[dict[str, Any]]:
    """Yields the properties of each rule's node."""
    captions = {id: relation_name(id) for id in ranker.relations}
    for batch in batches(enumerate(ranker.rules()), predictions.ROWS_IN_A_BATCH):
        ids = {id for _, rule in batch for id in (rule.constant, rule.answer) if id}
        names = {id: entity.label for id, entity in lookup.described(database, ids).items()}
        for number, rule in batch:
            shown = {"text": rule.text(names), "name": captions[rule.relation], "confidence": rule.confidence}
            yield rule._asdict() | shown | {"number": number}
