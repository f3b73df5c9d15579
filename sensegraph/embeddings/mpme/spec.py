"""MPME's entry in the registry of models."""

from functools import partial

from sensegraph.core.spaces import Space
from sensegraph.embeddings.mpme import gate, state
from sensegraph.embeddings.mpme.footprint import footprint
from sensegraph.embeddings.mpme.settings import MpmeSettings
from sensegraph.embeddings.spec import ModelSpec, Trained, TrainingContext

NAME = "mpme"

# These indexes find 99% of the true neighbours with a quarter of Neo4j's usual effort at building.
_space = partial(Space, NAME, ef_construction=25)
_WORDS = _space("Word", "embedding", "words", "word_embedding")
_LINKS = _space(
    "Entity", "embedding", "links", "entity_embedding", learnt_from="linked entities", threshold="min_links"
)
_TEXT = _space(
    "Sense",
    "embedding",
    "text",
    "sense_embedding",
    learnt_from="anchors",
    threshold="min_anchors",
    exported_with=_WORDS,
)


def _train(context: TrainingContext, settings: MpmeSettings) -> Trained:
    from sensegraph.embeddings.mpme.trainer import train

    feed = context.feed
    return train(
        feed.articles(),
        feed.outlinks(),
        context.cache,
        settings,
        set(feed.held_out_articles() if settings.hold_out else ()),
        live=context.live,
        changed=set(feed.changed_articles()),
        checkpoints=context.checkpoints,
        ranks=context.ranks,
        storage=context.storage,
    )


SPEC = ModelSpec(
    name=NAME,
    settings=MpmeSettings,
    needs=("articles", "links"),
    spaces=(_LINKS, _TEXT, _space("Sense", "context"), _WORDS),
    train=_train,
    vectors=state.vectors,
    gate=gate.scores,
    rotation_invariant=True,
    footprint=footprint,
    can_shard=lambda settings: settings.device == "cpu" and not settings.batched,
    trainer=f"{__package__}.train_loop",
)
