import sys

import neo4j
import pytest

import sensegraph
from sensegraph import ServerError
from sensegraph.graph.server import jars, java
from sensegraph.graph.server.managed import ManagedServer
from sensegraph.graph.server.start_cache import StartCache


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """An empty start cache, beside the user's jars."""
    jars.fetch_jars()
    (tmp_path / "jars").mkdir()
    for folder in (jars.cache_folder() / "jars").iterdir():
        if folder.is_dir():
            (tmp_path / "jars" / folder.name).symlink_to(folder)
    monkeypatch.setenv("SENSEGRAPH_CACHE", str(tmp_path))
    return StartCache(java.find_java())


@pytest.mark.parametrize("harm", [lambda file: file.write_text("wh"), lambda file: file.unlink()])
def test_a_cache_with_a_damaged_or_missing_file_is_not_used(own_cache, tmp_path, harm):
    files = [own_cache.archive, own_cache.data / "store", *own_cache.unsigned.values()]
    own_cache.data.mkdir(parents=True)
    for harmed in files:
        for file in files:
            file.write_text("whole")
        own_cache.mark_whole()
        assert str(own_cache.archive) in " ".join(java.command(tmp_path))
        harm(harmed)
        assert str(own_cache.folder) not in " ".join(java.command(tmp_path))
        assert str(own_cache.folder) not in (tmp_path / "admin.classpath").read_text()


@pytest.mark.slow
def test_a_new_home_starts_from_the_cache_and_has_a_password_of_its_own(managed):
    managed.start()
    cache, login = StartCache(java.find_java()), managed.credentials()
    assert cache.is_whole() and [each.name for each in (cache.data / "databases").iterdir()] == ["neo4j"]
    if sys.platform == "linux":
        mapped = ManagedServer(managed.home)._process().memory_maps()
        assert str(cache.archive.resolve()) in {each.path for each in mapped}
    assert {"name": "entity_id"} in managed.query("SHOW CONSTRAINTS YIELD name")
    assert managed.query("MATCH (n) RETURN count(n) AS n") == [{"n": 0}]
    with pytest.raises(ServerError, match="The graph is empty"):
        managed.senses("b")
    with (
        neo4j.GraphDatabase.driver(login.bolt, auth=("neo4j", "neo4j")) as driver,
        pytest.raises(neo4j.exceptions.AuthError),
    ):
        driver.verify_connectivity()


@pytest.mark.slow
def test_a_java_that_cannot_archive_classes_is_tried_once_and_still_serves(
    own_cache, managed, monkeypatch, caplog
):
    caplog.set_level("INFO", "sensegraph")
    monkeypatch.setattr(java, "OPTIONS", (*java.OPTIONS, "-Xshare:off"))
    assert managed.load("triples", [("a", "r", "b")]).added == 1
    assert not own_cache.folder.exists() and not (managed.home / "neo4j/warm-up").exists()
    managed.stop()
    with sensegraph.connect(managed.home) as again:
        assert again.start().counts["facts"] == 1
    assert caplog.text.count("Warming up") == 1
