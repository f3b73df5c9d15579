"""Trains TRANSFER under any settings, and ranks by h + f(s) alone, as the paper does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import nn

from benchmarks.papers.transfer.dataset import Dataset, System
from sensegraph.core.records import Blank
from sensegraph.core.scoring import energy_matrix
from sensegraph.core.vectors import Array
from sensegraph.embeddings import devices
from sensegraph.embeddings.transfer.model import TransE, hidden_relation
from sensegraph.embeddings.transfer.sentence_data import SentenceData
from sensegraph.embeddings.transfer.sentence_streams import SentenceStreams
from sensegraph.embeddings.transfer.settings import TransferSettings
from sensegraph.embeddings.transfer.torch_descent import TorchDescent
from sensegraph.embeddings.transfer.train_loop import fit


class Translations:
    """Trains TRANSFER again and again on one dataset, whose patterns it encodes only once."""

    def __init__(self, dataset: Dataset, settings: TransferSettings) -> None:
        streams = SentenceStreams(dataset.sentences, (), lambda _: dataset.paths)
        sentence_data = SentenceData(streams, dataset.entities, dataset.relations, settings, None)
        self._dataset, self._sentences, self._encoder = dataset, sentence_data.data, sentence_data.encoder
        self._encoded: dict[str, Array] = {}

    def encode(self, blanks: Sequence[Blank]) -> None:
        if new := sorted({blank.pattern for blank in blanks} - self._encoded.keys()):
            self._encoded |= dict(zip(new, self._encoder(new), strict=True))

    def trained(self, settings: TransferSettings) -> list[System]:
        """Trains a run, and returns the system as it was after each epoch."""
        dataset, epochs = self._dataset, _Epochs([])
        with devices.reproducible(settings.seed, settings.workers):
            generator = torch.Generator().manual_seed(settings.seed)
            model = TransE(len(dataset.entities), len(dataset.relations), settings.dim, generator)
            network = hidden_relation(self._sentences.encoded.shape[1], settings.hidden, settings.dim)
            descent = TorchDescent(model, self._sentences._replace(network=network), generator, settings)
            fit(descent, dataset.edges, None, np.ones(len(self._sentences.pairs), bool), settings, epochs)
        return [partial(self._scores, network, tables) for tables in epochs.kept]

    @torch.no_grad()
    def _scores(self, network: nn.Module, tables: dict[str, torch.Tensor], blanks: Sequence[Blank]) -> Array:
        self.encode(blanks)
        network.load_state_dict({name: tables[f"network.{name}"] for name in network.state_dict()})
        hidden = network(torch.from_numpy(np.stack([self._encoded[blank.pattern] for blank in blanks])))
        signs = torch.tensor([[-1.0 if blank.asks_subject else 1.0] for blank in blanks])
        entities = tables["entity"]
        points = entities[[blank.known for blank in blanks]] + signs * hidden
        return -energy_matrix(points, entities).numpy()


@dataclass
class _Epochs:
    """Keeps every checkpoint that it is offered."""

    kept: list[dict[str, torch.Tensor]]

    def restore(self, arrays: Mapping[str, Array]) -> None:
        """Does nothing, so that each run starts afresh."""

    def offer(self, arrays: Mapping[str, Array]) -> None:
        self.kept.append({name: torch.tensor(each) for name, each in arrays.items() if "adagrad" not in name})
