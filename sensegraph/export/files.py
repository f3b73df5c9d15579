"""Writes vectors to the file formats that other tools read, without holding them all in memory."""

import tempfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np

from sensegraph.core import safetensors_format
from sensegraph.core.batching import batches
from sensegraph.core.output_files import replacing
from sensegraph.core.vectors import Array
from sensegraph.errors import InputError, UsageError
from sensegraph.results import Export

Keys = Iterable[bytes]
DIGITS = "%.9g"
"""The number format, which has enough digits to read a float32 back exactly."""
VALUES_IN_A_ROW_GROUP = 1 << 23


def _text(file: IO[bytes], keys: Keys, rows: Array) -> None:
    file.write(b"%d %d\n" % rows.shape)
    line = f"%b {' '.join([DIGITS] * rows.shape[1])}\n".encode()
    file.writelines(line % (key, *row.tolist()) for key, row in zip(keys, rows, strict=True))


def _binary(file: IO[bytes], keys: Keys, rows: Array) -> None:
    file.write(b"%d %d\n" % rows.shape)
    file.writelines(b"%b %b\n" % (key, row.tobytes()) for key, row in zip(keys, rows, strict=True))


def _safetensors(file: IO[bytes], _: Keys, rows: Array) -> None:
    file.writelines(safetensors_format.pieces({"vectors": rows}, 1 << 16))


def _npy(file: IO[bytes], _: Keys, rows: Array) -> None:
    # `np.save` writes past Python's file, and does not notice every failure.
    np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(rows))
    file.write(rows.data)


def _parquet(file: IO[bytes], keys: Keys, rows: Array) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    dim = rows.shape[1]
    columns = pa.schema([("key", pa.string()), ("vector", pa.list_(pa.float32(), dim))])
    with parquet.ParquetWriter(file, columns, use_dictionary=False) as writer:
        start = 0
        for group in batches(keys, max(VALUES_IN_A_ROW_GROUP // dim, 1)):
            values = pa.FixedSizeListArray.from_arrays(rows[start : start + len(group)].ravel(), dim)
            writer.write_table(pa.table([pa.array(group, pa.string()), values], schema=columns))
            start += len(group)


FORMATS: dict[str, tuple[Callable[[IO[bytes], Keys, Array], None], str | None]] = {
    # Each format has a writer and, if its keys go in a separate file, that file's ending.
    ".txt": (_text, None),
    ".bin": (_binary, None),
    ".parquet": (_parquet, None),
    ".safetensors": (_safetensors, ".keys.txt"),
    ".npy": (_npy, ".keys.txt"),
    ".tsv": (lambda file, _, rows: np.savetxt(file, rows, DIGITS, "\t"), ".metadata.tsv"),
}


def output_paths(path: Path, overwrite: bool) -> list[Path]:
    """Returns the files that an export to this path will write, after checking that it may.

    The first holds the vectors. Some formats have a second for the keys.
    """
    if path.suffix.lower() not in FORMATS:
        raise UsageError(f"The ending of {path} names no format. Choose from {', '.join(FORMATS)}.")
    ending = FORMATS[path.suffix.lower()][1]
    paths = [path, path.with_suffix(ending)] if ending else [path]
    for each in paths:
        check_writable(each, overwrite)
    return paths


def check_writable(path: Path, overwrite: bool) -> None:
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} cannot be written. Name a file in a folder that exists.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Name another file, or pass --overwrite.")


def export_files(vectors: Iterable[tuple[str, Array]], paths: list[Path]) -> Export:
    """Writes (key, vector) pairs to the files that `output_paths` returned.

    The vectors go to a temporary file first, because the headers need their count. No file is replaced until
    all are complete.
    """
    path, count = paths[0], 0
    with replacing(*paths) as (out, *key_file), ExitStack() as stack:
        spool = stack.enter_context(tempfile.TemporaryFile(dir=path.parent))
        keys = key_file[0] if key_file else stack.enter_context(tempfile.TemporaryFile(dir=path.parent))
        for key, vector in vectors:
            keys.write(key.encode() + b"\n")
            spool.write(vector.tobytes())
            count += 1
        spool.flush()
        keys.seek(0)
        rows = np.asarray(np.memmap(spool, "<f4", "r")).reshape(count, -1)
        FORMATS[path.suffix.lower()][0](out, (line[:-1] for line in keys), rows)
    return Export([str(each.absolute()) for each in paths], count, rows.shape[1])
