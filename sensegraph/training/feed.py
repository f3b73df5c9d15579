"""Streams the graph through a trainer. Each rank streams its own share."""

import tempfile
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from sensegraph.core.progress import counted
from sensegraph.core.records import Route
from sensegraph.core.vectors import Trained
from sensegraph.embeddings.distributed.group import ProcessGroup
from sensegraph.embeddings.settings import MpmeSettings, TransferSettings
from sensegraph.embeddings.warm_start import Checkpoints, LiveRun
from sensegraph.graph import paths, streaming
from sensegraph.graph.database import Database
from sensegraph.linking import FEWEST_HELD_OUT
from sensegraph.training.data_snapshot import DataSnapshot

PATHS_OF_A_PAIR = 20

# The trainers are imported late, since PyTorch and Numba take seconds that no other command should pay.


class Learning(NamedTuple):
    database: Database
    ranks: ProcessGroup
    cache: Path
    live: LiveRun | None
    gated: bool
    inventory: DataSnapshot | None = None
    checkpoints: Checkpoints | None = None
    """These two are rank 0's alone."""

    def run(self, settings: MpmeSettings | TransferSettings) -> Trained:
        share = streaming.Share(self.ranks.rank, self.ranks.world_size)
        if isinstance(settings, MpmeSettings):
            return self._mpme(settings, share)
        return self._transfer(settings, share)

    def _mpme(self, settings: MpmeSettings, share: streaming.Share) -> Trained:
        from sensegraph.embeddings.mpme.trainer import train

        held_out, changed = map(set, self.ranks.all_gather(self._special_articles(settings))[0])
        self.cache.mkdir(parents=True, exist_ok=True)
        # The file has no name, so the system frees it even if this process is killed.
        with tempfile.TemporaryFile(dir=self.cache) as tokens:
            return train(
                streaming.texts(self.database, share),
                streaming.outlinks(self.database, share),
                tokens,
                settings,
                held_out,
                live=self.live,
                changed=changed,
                checkpoints=self.checkpoints,
                ranks=self.ranks,
            )

    def _special_articles(self, settings: MpmeSettings) -> tuple[list[str], list[str]]:
        """The entities of those that are held out, and of those that have changed."""
        if not self.inventory:
            return [], []
        held_out = streaming.held_out(self.database) if settings.hold_out else []
        new = self.live.lacks("articles", self.inventory.seen["articles"]) if self.live else ()
        return held_out * (len(held_out) >= FEWEST_HELD_OUT), list(compress(self.inventory.articles, new))

    def _transfer(self, settings: TransferSettings, share: streaming.Share) -> Trained:
        from sensegraph.embeddings.transfer.sentence_data import SentenceStreams
        from sensegraph.embeddings.transfer.trainer import train

        known = streaming.known(self.database) if self.ranks.is_main else ()  # Only the ranker reads names.
        return train(
            streaming.facts(self.database, share),
            settings,
            SentenceStreams(streaming.sentences(self.database, share), known, self._paths),
            live=self.live,
            gated=self.gated,
            checkpoints=self.checkpoints,
            ranks=self.ranks,
        )

    def _paths(self, pairs: Sequence[paths.Pair]) -> dict[paths.Pair, list[Route]]:
        own = counted("find paths", pairs[self.ranks.rank :: self.ranks.world_size], " pairs")
        found = paths.shortest(self.database, own, PATHS_OF_A_PAIR).items()
        return dict(
            self.ranks.all_gather_rows(found, lambda row: (tuple(row[0]), list(map(Route._make, row[1]))))
        )
