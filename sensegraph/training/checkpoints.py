"""Keeps a run's checkpoint in the home's cache folder. Losing it costs only training time."""

import hashlib
import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from sensegraph.core.progress import log
from sensegraph.core.vectors import Array

WORK_TO_A_SAVE = 20
"""The next checkpoint is not written until this many times the last one's writing time has passed."""
DAYS_KEPT = 7
"""A checkpoint that is older counts as abandoned, and any other run deletes it."""


class CheckpointFile:
    """A checkpoint in one safetensors file. Failing to read or write it is a warning, never an error."""

    def __init__(self, folder: Path, owner: object, recipe: object) -> None:
        """Chooses the file, and deletes abandoned checkpoints and the owner's other ones.

        An `owner` has one checkpoint at a time, which only a run with an equal `recipe` resumes from. Both
        may be anything that JSON can hold.
        """
        self._path = folder / f"{_digest(owner)}-{_digest(recipe)}.safetensors"
        self._due = 0.0
        for other in folder.glob("*"):
            with suppress(FileNotFoundError):
                abandoned = time.time() - other.stat().st_mtime > DAYS_KEPT * 86400
                if other != self._path and (abandoned or other.name.startswith(_digest(owner))):
                    other.unlink()

    def restore(self, arrays: Mapping[str, Array]) -> None:
        """Overwrites the arrays with the saved ones, if all of them were saved in the same shapes."""
        if not self._path.exists():
            return
        try:
            saved = safetensors.numpy.load_file(self._path)
        except (OSError, SafetensorError) as error:
            log.warning("Starting over, since the checkpoint %s cannot be read: %s", self._path, error)
            return
        if all(name in saved and saved[name].shape == array.shape for name, array in arrays.items()):
            for name, array in arrays.items():
                array[...] = saved[name]
            log.info("Resuming from a checkpoint, after epoch %s", saved["epochs"][0])

    def offer(self, arrays: Mapping[str, Array]) -> None:
        """Saves the arrays if a checkpoint is due. The file is replaced atomically."""
        if (started := time.monotonic()) < self._due:
            return
        partial = self._path.with_suffix(".part")
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            safetensors.numpy.save_file(
                {name: np.ascontiguousarray(each) for name, each in arrays.items()}, partial
            )
            with partial.open("r+b") as written:
                os.fsync(written.fileno())
            partial.replace(self._path)
        except (OSError, SafetensorError) as error:
            log.warning(
                "Training on without a new checkpoint, since %s cannot be written: %s", partial, error
            )
            with suppress(OSError):
                partial.unlink()
        self._due = time.monotonic() + WORK_TO_A_SAVE * (time.monotonic() - started)

    def delete(self) -> None:
        with suppress(FileNotFoundError, NotADirectoryError):
            self._path.unlink()


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
