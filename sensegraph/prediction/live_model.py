"""Opens the live run of the model that predicts facts, and translates between its numbers and today's ids."""

from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING

from sensegraph.core.array_cache import ArrayCache, Arrays
from sensegraph.embeddings.registry import MODELS, fact_model
from sensegraph.errors import NoVectorError
from sensegraph.graph import lookup, predictions, runs, streaming
from sensegraph.graph.database import Database
from sensegraph.graph.relations import RelationNames
from sensegraph.results import Entity

if TYPE_CHECKING:
    from sensegraph.embeddings.fact_ranker.model import FactRanker


class LiveModel:
    """The live run. It ranks from the facts as they were when it was trained.

    Attributes:
        status: The run's id, and what has changed since. Once that is outdated, so is this object.
        is_behind: Whether facts or links have changed since, so that results must be checked in the graph.
    """

    def __init__(self, database: Database, status: predictions.Live, ranker: "FactRanker") -> None:
        self.database, self.status, self.ranker = database, status, ranker
        self.is_behind = not {"facts", *MODELS[fact_model()].also_reads}.isdisjoint(status.changed)
        self.relation_numbers = {id: number for number, id in enumerate(ranker.relations)}

    @classmethod
    def open(cls, database: Database, cache: ArrayCache, earlier: "LiveModel | None" = None) -> "LiveModel":
        """Returns the `earlier` object if it is up to date, and otherwise a new one.

        Raises:
            NoVectorError: The model is not trained.
        """
        name = fact_model()
        if status := predictions.live(database, name):
            if earlier and earlier.status == status:
                return earlier
            if earlier and earlier.status.run == status.run:
                return cls(database, status, earlier.ranker)
            from sensegraph.embeddings.fact_ranker.model import TABLE, FactRanker

            read = partial(_read, database, status.run, cache)
            if arrays := cache.get("prediction", status.run, read, [TABLE]):
                return cls(database, status, FactRanker(arrays))
        steps = "Run" if streaming.counts(database)["facts"] else "Add some with `load triples`, and run"
        raise NoVectorError(f"No model has been trained to predict facts. {steps} `sensegraph train {name}`.")

    @cached_property
    def relation_names(self) -> RelationNames:
        ids = self.ranker.relations
        return RelationNames(ids, streaming.relation_labels(self.database, ids))

    def number(self, id: str) -> int:
        """Returns the number of the entity that has this id today, or −1 if the run does not know it."""
        found = self.ranker.number(id)
        return found if found >= 0 else self._merged.get(id, -1)

    def known_number(self, entity: Entity) -> int:
        """Does what `number` does, but raises NoVectorError in place of returning −1."""
        if (found := self.number(entity.id)) < 0:
            advice = " If it has some now, run `sensegraph refresh`." if self.is_behind else ""
            raise NoVectorError(f"{entity.label} had no facts when {self.status.run} was trained.{advice}")
        return found

    def described(self, ids: Iterable[str]) -> dict[str, Entity]:
        """Returns today's entity for each of the run's ids, leaving out those that are gone."""
        found = lookup.described(self.database, wanted := set(ids))
        if merged := sorted(wanted - found.keys()):
            today = zip(merged, lookup.candidates(self.database, merged), strict=True)
            found |= {id: entities[0] for id, entities in today if len(entities) == 1}
        return found

    @cached_property
    def _merged(self) -> Mapping[str, int]:
        """The numbers of the entities whose ids have changed since the run, by their new ids."""
        renames = streaming.renames(self.database)
        numbers = self.ranker.entities.find(renames.sources)
        old = renames.sources.take((numbers >= 0).nonzero()[0])
        return dict(zip(renames.replaced(old), numbers[numbers >= 0].tolist(), strict=True))


def _read(database: Database, id: str, cache: ArrayCache) -> Arrays:
    """Returns what queries need of a run's state. That is nothing if it had no facts to train on."""
    from sensegraph.embeddings.fact_ranker.model import FactRanker

    # Another run may have gone live since the id was read, and must not be cached under it.
    if (run := next((each for each in runs.every(database) if each.id == id), None)) is None:
        return {}
    state = runs.read_state(database, run, cache.storage(runs.read_state(database, run).nbytes))
    return {name: state[name] for name in state if FactRanker.reads(name)}
