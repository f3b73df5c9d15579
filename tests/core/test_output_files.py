import errno
import os

import pytest

from sensegraph import InputError, WriteError
from sensegraph.core.output_files import replacing


@pytest.fixture(params=["nameless", "named"], autouse=True)
def kind_of_temporary_file(request, monkeypatch):
    if request.param == "named":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)


def test_files_take_their_places_only_at_the_end(tmp_path, write):
    paths = [write("a", "old"), tmp_path / "b"]
    write("a.part", "left by a kill")
    with replacing(*paths, mode=0o600) as files:
        for file in files:
            file.write(b"new")
            file.flush()
        assert paths[0].read_text() == "old" and not paths[1].exists()
    assert sorted(tmp_path.iterdir()) == paths and [path.read_text() for path in paths] == ["new", "new"]
    assert paths[1].stat().st_mode & 0o777 == 0o600


def test_a_failure_names_the_file_and_leaves_only_the_old_one(tmp_path, write):
    path = write("a", "old")
    with pytest.raises(WriteError, match=f"{path} cannot be written: No space") as failure, replacing(path):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert isinstance(failure.value, InputError) and isinstance(failure.value, OSError)
    assert failure.value.errno == errno.ENOSPC
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"
