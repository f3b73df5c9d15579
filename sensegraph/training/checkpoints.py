"""A run's checkpoint, in the home's cache. Losing it costs only the time that it would have saved."""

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
"""The next checkpoint waits for this many times as long as the last took to write."""
DAYS_KEPT = 7


class CheckpointFile:
    def __init__(self, folder: Path, owner: object, recipe: object) -> None:
        """An `owner` has one checkpoint, which serves only a run of the same `recipe`."""
        self._path = folder / f"{_digest(owner)}-{_digest(recipe)}.safetensors"
        self._due = 0.0
        for other in folder.glob("*"):
            with suppress(FileNotFoundError):
                abandoned = time.time() - other.stat().st_mtime > DAYS_KEPT * 86400
                if other != self._path and (abandoned or other.name.startswith(_digest(owner))):
                    other.unlink()

    def restore(self, arrays: Mapping[str, Array]) -> None:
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
        if (started := time.monotonic()) < self._due:
            return
        part = self._path.with_suffix(".part")
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            safetensors.numpy.save_file(
                {name: np.ascontiguousarray(each) for name, each in arrays.items()}, part
            )
            with part.open("r+b") as written:
                os.fsync(written.fileno())
            part.replace(self._path)
        except (OSError, SafetensorError) as error:
            log.warning("Training on without a new checkpoint, since %s cannot be written: %s", part, error)
            with suppress(OSError):
                part.unlink()
        self._due = time.monotonic() + WORK_TO_A_SAVE * (time.monotonic() - started)

    def delete(self) -> None:
        with suppress(FileNotFoundError, NotADirectoryError):
            self._path.unlink()


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
