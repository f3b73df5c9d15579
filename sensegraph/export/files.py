"""Writes vectors to the file formats that other tools read, without holding them all in memory."""

import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from sensegraph.core import safetensors_format
from sensegraph.core.array_file import FileArray
from sensegraph.core.batching import batches
from sensegraph.core.disk_array import Array, DiskArray, chunks
from sensegraph.core.output_files import replacing
from sensegraph.core.spaces import Space
from sensegraph.core.storage import Storage
from sensegraph.errors import InputError, UsageError
from sensegraph.graph import vector_export
from sensegraph.graph.database import Database
from sensegraph.results import Export

Keys = Iterable[bytes]
DIGITS = "%.9g"
"""The number format, which has enough digits to read a float32 back exactly."""
VALUES_IN_A_ROW_GROUP = 1 << 23


def _each(rows: DiskArray) -> Iterator[Array]:
    return chain.from_iterable(chunks(rows))


def _text(file: IO[bytes], keys: Keys, rows: DiskArray) -> None:
    file.write(b"%d %d\n" % rows.shape)
    line = f"%b {' '.join([DIGITS] * rows.shape[1])}\n".encode()
    file.writelines(line % (key, *row.tolist()) for key, row in zip(keys, _each(rows), strict=True))


def _binary(file: IO[bytes], keys: Keys, rows: DiskArray) -> None:
    file.write(b"%d %d\n" % rows.shape)
    file.writelines(b"%b %b\n" % (key, row.tobytes()) for key, row in zip(keys, _each(rows), strict=True))


def _safetensors(file: IO[bytes], _: Keys, rows: DiskArray) -> None:
    file.writelines(safetensors_format.pieces({"vectors": rows}, 1 << 16))


def _npy(file: IO[bytes], _: Keys, rows: DiskArray) -> None:
    # `np.save` writes past Python's file, and does not notice every failure.
    np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": rows.shape})
    file.writelines(chunk.data for chunk in chunks(rows))


def _tsv(file: IO[bytes], _: Keys, rows: DiskArray) -> None:
    for chunk in chunks(rows):
        np.savetxt(file, chunk, DIGITS, "\t")


def _with_header(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Yields the projector's metadata in two columns, for which it wants a header. It shows the first."""
    yield b"name\tkey\n"
    for line in lines:
        key, _, name = line[:-1].partition(b"\t")
        if not name:
            name = key.removeprefix(b"ENTITY/").replace(b"_", b" ") if key.startswith(b"ENTITY/") else key
        # A spreadsheet reads these beginnings as a formula or a quotation.
        yield b"'" * name.startswith((b"=", b"+", b"-", b"@", b'"')) + b"%b\t%b\n" % (name, key)


def _parquet(file: IO[bytes], keys: Keys, rows: DiskArray) -> None:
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


FORMATS: dict[str, tuple[Callable[[IO[bytes], Keys, DiskArray], None], str | None]] = {
    # Each format has a writer and, if its keys go in a separate file, that file's ending.
    ".txt": (_text, None),
    ".bin": (_binary, None),
    ".parquet": (_parquet, None),
    ".safetensors": (_safetensors, ".keys.txt"),
    ".npy": (_npy, ".keys.txt"),
    ".tsv": (_tsv, ".metadata.tsv"),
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


def export_space(database: Database, space: Space, paths: list[Path]) -> Export:
    """Writes a space's vectors to the files that `output_paths` returned. Temporary files lie beside them."""
    with_names = paths[0].suffix.lower() == ".tsv"
    return export_files(vector_export.vectors(database, space, Storage(paths[0].parent), with_names), paths)


def export_files(vectors: Iterable[tuple[str, Array]], paths: list[Path]) -> Export:
    """Writes (key, vector) pairs to the files that `output_paths` returned.

    The vectors go to a temporary file first, because the headers need their count. No file is replaced until
    all are complete. For the projector, a key may be followed by a tab and a name.
    """
    path, count, has_names = paths[0], 0, False
    with replacing(*paths) as (out, *key_file), ExitStack() as stack:
        spool = stack.enter_context(tempfile.TemporaryFile(dir=path.parent))
        keys = stack.enter_context(tempfile.TemporaryFile(dir=path.parent))
        for key, vector in vectors:
            keys.write(key.encode() + b"\n")
            spool.write(vector.tobytes())
            count, has_names = count + 1, has_names or "\t" in key
        spool.flush()
        keys.seek(0)
        for file in key_file:
            file.writelines(_with_header(keys) if has_names else keys)
        rows = FileArray(spool, 0, (count, spool.tell() // (4 * count)), "<f4", threading.Lock())
        FORMATS[path.suffix.lower()][0](out, (line[:-1] for line in keys), rows)
    return Export([str(each.absolute()) for each in paths], count, rows.shape[1])
