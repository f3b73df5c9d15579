import bz2
import gzip
import io
import json
import lzma
import tarfile

import pyarrow as pa
import pytest

from sensegraph import InputError
from sensegraph.core.records import Article, Redirect
from sensegraph.loaders import dispatch
from sensegraph.loaders.files import InputFile

PARTS = [b"a\tr\tb\n", b"c\tr\td\n"]
TRIPLES = [("a", "r", "b"), ("c", "r", "d")]


def zstandard(data):
    return pa.compress(data, "zstd", asbytes=True)


def read(path):
    return list(dispatch.read("triples", InputFile(path)))


def tar(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zstandard])
def test_every_stream_is_read_and_a_cut_or_damaged_one_refused(write, compress):
    first, second = map(compress, PARTS)
    assert read(write("t", first + second)) == TRIPLES
    for damaged in (b"?" + second[1:], *(second[:length] for length in range(1, len(second)))):
        with pytest.raises(InputError, match=r"packed cannot be read.*Check that it is whole"):
            read(write("packed", first + damaged))


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_no_damaged_byte_changes_the_records_silently(write, compress):
    packed, outcomes = b"".join(map(compress, PARTS)), set()
    for at in range(len(packed)):
        try:
            damaged = write("t", packed[:at] + bytes([packed[at] ^ 0xFF]) + packed[at + 1 :])
            outcomes.add(tuple(read(damaged)))
        except InputError as error:
            assert str(damaged) in str(error)
    assert outcomes <= {tuple(TRIPLES)}


@pytest.mark.parametrize("compress", [bz2.compress, lzma.compress, zstandard])
def test_streams_longer_than_a_buffer_are_read_whole(write, compress):
    assert (
        read(write("t", compress(PARTS[0] * 30_000) + compress(PARTS[1]))) == TRIPLES[:1] * 29_999 + TRIPLES
    )


def test_xz_may_have_zeros_between_its_streams(write):
    assert read(write("t", (b"\0" * 4).join(map(lzma.compress, PARTS)) + b"\0" * 4)) == TRIPLES


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_tar_archive_is_read_as_its_files_and_a_damaged_one_refused(write, compress):
    archive = tar({"x/1": PARTS[0].rstrip(), "x/._1": b"\0\5", "x/2": PARTS[1]})
    assert read(write("t", compress(archive))) == TRIPLES
    with pytest.raises(InputError, match="header of the tar archive is damaged"):
        read(write("t", compress(archive[:2048] + b"?" + archive[2049:])))
    with pytest.raises(InputError, match="Check that it is whole"):
        read(write("t", archive[:2048] if compress is bytes else compress(archive)[:-4]))


def test_a_snapshot_of_wikimedia_enterprise_is_read_from_its_archive(write):
    pages = {name: {"name": name, "article_body": {"wikitext": "A town."}} for name in ("Oak", "Elm")}
    file = InputFile(
        write("s", gzip.compress(tar({name: json.dumps(page).encode() for name, page in pages.items()})))
    )
    assert [page.title for page in dispatch.read("wikipedia", file)] == ["Oak", "Elm"]
    assert dispatch.record_types("wikipedia", file) == {Article, Redirect}
