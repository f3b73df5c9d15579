from sensegraph.core.records import Anchor, Article
from sensegraph.loaders import parallel
from sensegraph.loaders.parallel import CHUNKS_BEFORE_WORKERS, parallel_map


def test_articles_come_back_from_the_workers_as_they_were(monkeypatch):
    monkeypatch.setattr(parallel, "CORES", 2)
    anchors = Anchor(0, 1, "B"), Anchor(2, 3, "C")
    chunk = [Article("A", "b c", anchors, ("B", "C"), 7, "list", "tr"), Article("Empty", "", (), ())]
    *_, last = parallel_map(list, iter([chunk] * (CHUNKS_BEFORE_WORKERS + 1)))
    assert last[0] is not chunk[0] and repr(last) == repr(chunk)
