"""TRANSFER's entry in the registry of models."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from sensegraph.core.disk_array import AnyArray
from sensegraph.core.edge_list import EdgeList
from sensegraph.core.records import Facts
from sensegraph.core.spaces import Space
from sensegraph.core.storage import InMemory
from sensegraph.embeddings.settings import VectorSettings
from sensegraph.embeddings.spec import Feed, ModelSpec, Trained, TrainingContext, VectorTrainer
from sensegraph.embeddings.transfer import gate
from sensegraph.embeddings.transfer.footprint import footprint
from sensegraph.embeddings.transfer.sentence_streams import SentenceStreams
from sensegraph.embeddings.transfer.settings import TransferSettings
from sensegraph.embeddings.transfer.state import has_network, of_hidden, vectors

if TYPE_CHECKING:
    from sensegraph.embeddings.path_ranker.predictor import Predictor

NAME = "transfer"

_space = partial(Space, NAME, metric="euclidean")


def _train(context: TrainingContext, settings: TransferSettings) -> Trained:
    from sensegraph.embeddings.transfer.trainer import train

    feed = context.feed
    # Only the path ranker reads names, and only rank 0 trains it.
    named = feed.known_entities() if context.ranks.is_main else ()
    return train(
        feed.facts(),
        settings,
        SentenceStreams(feed.sentences(), named, feed.shortest_paths),
        live=context.live,
        gated=context.gated,
        checkpoints=context.checkpoints,
        ranks=context.ranks,
        storage=context.storage,
    )


def _upgrade_state(
    state: Mapping[str, AnyArray], settings: Mapping[str, Any], feed: Feed
) -> Mapping[str, AnyArray]:
    """A run of format 1 stored the network f but not its value for each pattern. This computes those."""
    if not has_network(state) or "hidden" in state:
        return state
    from sensegraph.embeddings.transfer.inference import hidden

    patterns = sorted({each.pattern for each in feed.sentences()})
    return {**state, **of_hidden(hidden(InMemory(state), settings, patterns))} if patterns else state


def _predictor(*arguments: Any) -> "Predictor":
    from sensegraph.embeddings.transfer.inference import predictor

    return predictor(*arguments)


class _TranseSettings(TransferSettings):
    task = "TransE"


def _transe_settings(settings: VectorSettings) -> TransferSettings:
    return _TranseSettings.of(
        {name: getattr(settings, name) for name in VectorSettings.names()} | {"lean": True}
    )


def _train_transe(
    facts: EdgeList[Facts], settings: VectorSettings, context: TrainingContext
) -> dict[str, AnyArray]:
    from sensegraph.embeddings.transfer.trainer import train

    own, live = _transe_settings(settings), context.live
    return train(facts, own, live=live, checkpoints=context.checkpoints, storage=context.storage).state


TRANSE = VectorTrainer(
    _train_transe,
    lambda counts, settings, live: footprint({**counts, "sentences": 0}, _transe_settings(settings), live),
)

SPEC = ModelSpec(
    name=NAME,
    settings=TransferSettings,
    needs=("facts",),
    trainer=f"{__package__}.trainer",
    also_reads=("sentences",),
    spaces=(
        _space("Entity", "factEmbedding", "facts", "entity_fact_embedding", learnt_from="facts"),
        _space("Relation", "embedding", "relations"),
        _space("Relation", "inverseEmbedding"),
        _space("SENTENCE", "embedding", index="sentence_embedding"),
    ),
    train=_train,
    vectors=vectors,
    gate=gate.scores,
    rotation_invariant=True,
    footprint=footprint,
    can_shard=lambda settings: settings.device == "cpu",
    upgrade_state=_upgrade_state,
    predictor=_predictor,
)
