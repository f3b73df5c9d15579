"""Streams the graph through a trainer."""

import tempfile
from itertools import compress
from pathlib import Path

from sensegraph.embeddings.continuing import Checkpoints, Live
from sensegraph.embeddings.settings import MpmeSettings, TransferSettings
from sensegraph.graph import paths, streaming
from sensegraph.graph.database import Database
from sensegraph.linking import FEWEST_HELD_OUT
from sensegraph.progress import counted
from sensegraph.training.inventory import Inventory
from sensegraph.vectors import Trained

PATHS_OF_A_PAIR = 20

# The trainers are imported late, since PyTorch and Numba take seconds that no other command should pay.


def mpme(
    database: Database,
    settings: MpmeSettings,
    live: Live | None,
    checkpoints: Checkpoints,
    inventory: Inventory,
    cache: Path,
) -> Trained:
    from sensegraph.embeddings.mpme.training import train

    held_out = set(streaming.held_out(database)) if settings.hold_out else set()
    if len(held_out) < FEWEST_HELD_OUT:
        held_out = set()
    changed = set(
        compress(inventory.articles, live.lacks("articles", inventory.seen["articles"]) if live else ())
    )
    cache.mkdir(parents=True, exist_ok=True)
    # The file has no name, so the system frees it even if this process is killed.
    with tempfile.TemporaryFile(dir=cache) as tokens:
        texts, outlinks = streaming.texts(database), streaming.outlinks(database)
        return train(
            texts, outlinks, tokens, settings, held_out, live=live, changed=changed, checkpoints=checkpoints
        )


def transfer(
    database: Database, settings: TransferSettings, live: Live | None, checkpoints: Checkpoints, gated: bool
) -> Trained:
    from sensegraph.embeddings.transfer.language import Language
    from sensegraph.embeddings.transfer.training import train

    language = Language(
        streaming.sentences(database),
        streaming.known(database),
        lambda pairs: paths.shortest(database, counted("find paths", pairs, " pairs"), PATHS_OF_A_PAIR),
    )
    return train(
        streaming.facts(database), settings, language, live=live, gated=gated, checkpoints=checkpoints
    )
