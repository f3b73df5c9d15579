import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sensegraph import WriteError
from sensegraph.core.array_cache import ArrayCache
from sensegraph.core.disk_array import DiskArray
from tests.full_disk import file_size_limit

ARRAYS = {"table": np.arange(12, dtype=np.float32).reshape(3, 4), "none": np.empty((0, 2), np.int64)}


def is_built(folder, key, name="model"):
    """Gets the arrays, checks them, and says whether they had to be built."""
    calls = []
    found = ArrayCache(folder).get(name, key, lambda: calls.append(1) or ARRAYS)
    np.testing.assert_equal(dict(found), ARRAYS)
    return bool(calls)


def test_arrays_are_built_once_for_a_key_and_the_old_keys_file_is_deleted(tmp_path):
    assert is_built(tmp_path, 1, "other")
    assert [is_built(tmp_path, key) for key in (1, 1, 2, 2, 1)] == [True, False, True, False, True]
    assert not is_built(tmp_path, 1, "other")
    assert len(list(tmp_path.iterdir())) == 2


def test_a_file_that_is_cut_off_or_changed_anywhere_is_built_again(tmp_path):
    is_built(tmp_path, 1)
    [path] = tmp_path.iterdir()
    whole = path.read_bytes()
    for at in range(0, len(whole), 7):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :], bytes(at + 4)):
            path.write_bytes(damaged)
            assert is_built(tmp_path, 1)
            assert path.read_bytes() == whole


def test_without_a_folder_to_write_in_the_arrays_are_built_each_time(tmp_path):
    (tmp_path / "file").touch()
    assert [is_built(tmp_path / "file" / "cache", 1) for _ in range(2)] == [True, True]


def test_arrays_in_use_outlive_their_file(tmp_path):
    cache = ArrayCache(tmp_path)
    held = cache.get("model", 1, lambda: ARRAYS)
    cache.get("model", 2, lambda: {"table": np.zeros(100)})
    cache.clear()
    np.testing.assert_equal(dict(held), ARRAYS)


def test_a_failed_build_stores_nothing(tmp_path):
    with pytest.raises(KeyError):
        ArrayCache(tmp_path).get("model", 1, lambda: {"table": ARRAYS["missing"]})
    assert is_built(tmp_path, 1)


def test_a_large_table_stays_on_disk_and_outlives_its_file(tmp_path, small_chunks):
    cache, table = ArrayCache(tmp_path), np.arange(20_000, dtype=np.float32).reshape(-1, 8)
    storage = cache.storage(table.nbytes)
    held = cache.get("model", 1, lambda: {"table": storage.kept(table), "other": table}, ["table"])
    cache.clear()
    assert isinstance(held["table"], DiskArray) and isinstance(held["other"], np.ndarray)
    np.testing.assert_equal(held["table"][:], table)
    np.testing.assert_equal(held["table"][np.array([2499, 3, 700])], table[[2499, 3, 700]])


def test_arrays_that_are_too_large_for_memory_need_room_for_their_file(tmp_path, small_chunks):
    cache = ArrayCache(tmp_path)
    table = cache.storage(80_000).kept(np.zeros(10_000))
    with file_size_limit(1000), pytest.raises(WriteError, match="cannot be written"):
        cache.get("model", 1, lambda: {"table": table})
    assert not list(tmp_path.iterdir())


def test_threads_that_miss_at_once_build_the_arrays_once(tmp_path):
    cache, builds = ArrayCache(tmp_path), []

    def build():
        builds.append(1)
        time.sleep(0.05)  # The other threads arrive meanwhile.
        return {"a": np.arange(3)}

    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(lambda _: cache.get("model", 1, build)["a"].tolist(), range(8)))
    assert (found, builds) == ([[0, 1, 2]] * 8, [1])
