"""The predictor's entry in the registry of models."""

from collections.abc import Mapping
from dataclasses import replace

from sensegraph.core.memory import Footprint
from sensegraph.embeddings.predictor.settings import PredictorSettings
from sensegraph.embeddings.spec import (
    Baseline,
    Feed,
    GateScores,
    ModelSpec,
    Trained,
    TrainingContext,
    VectorTrainer,
)

FACT, LINK, ENTITY = 150, 40, 40
"""The bytes that each takes in memory whatever the cap, because rules reach into the graph at random."""
LINK_AS_READ, RULE = 40, 100
COMPILER = 60 << 20
"""What stays in memory after the kernels are compiled, in the first job on a machine."""
WORKER, WORKER_ENTITY, WORKER_EDGE = 50 << 20, 8, 2
EXAMPLES, EXAMPLES_OF_A_FACT, CHECKS = 300 << 20, 60_000, 60 << 20
"""The most that the ranker's examples take, which may be on disk, and what its calibration takes."""


def with_vectors(transe: VectorTrainer) -> ModelSpec[PredictorSettings]:
    """Returns the entry, given a way to train vectors.

    The predictor cannot use those of another run. Its ranker must learn from facts that they have not seen.
    """

    def train(context: TrainingContext, settings: PredictorSettings) -> Trained:
        from sensegraph.embeddings.predictor.trainer import Trainer

        # While the vectors are trained, their rows may use the memory that the calibration takes later.
        storage = replace(context.storage, room=context.storage.room + CHECKS)
        return Trainer(context._replace(storage=storage), settings, transe).run()

    def footprint(counts: Mapping[str, int], settings: PredictorSettings, has_live_run: bool) -> Footprint:
        # The vectors of a fold are trained on into the final ones, as a live run's would be.
        vectors = transe.footprint(counts, settings, True)
        entities = min(counts["entities"], 2 * counts["facts"])
        # A link counts only if both its ends have facts.
        links = settings.articles * counts["links"] * entities // max(counts["entities"], 1)
        examples = min(EXAMPLES, counts["facts"] * EXAMPLES_OF_A_FACT)
        own = counts["facts"] * FACT + links * LINK + entities * ENTITY + CHECKS + COMPILER
        own += 2 * counts["relations"] * settings.rules * RULE
        own += settings.workers * (
            WORKER + entities * WORKER_ENTITY + (counts["facts"] + links) * WORKER_EDGE
        )
        movable = examples + counts["links"] * LINK_AS_READ
        return vectors._replace(
            in_memory=vectors.in_memory + own + movable,
            resident=vectors.resident + own,
            disk=vectors.disk + movable,
            advice="lower --workers, or load fewer triples with --min-degree or --relations",
        )

    return ModelSpec(
        name="predictor",
        settings=PredictorSettings,
        needs=("facts",),
        also_reads=("links", "articles"),
        trainer=f"{__package__}.trainer",
        spaces=(),
        train=train,
        vectors=lambda _: {},
        gate=_gate,
        rotation_invariant=False,
        footprint=footprint,
        ranks_facts=True,
    )


def _gate(_: Feed, live: Baseline, new: Trained) -> dict[str, GateScores] | None:
    from sensegraph.embeddings.predictor.gate import scores

    return scores(live.run, new.state) if live.run and new.state else None
