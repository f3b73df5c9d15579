import json
import shutil
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import sensegraph
from sensegraph.cli import main
from sensegraph.errors import DiskFullError, UsageError
from sensegraph.estimating import room
from sensegraph.estimating.files import Files
from sensegraph.loaders.files import InputFile
from tests import samples
from tests.loaders import sql_dumps

FACTS, ENTITIES = 3000, 1000


@pytest.fixture
def facts(write):
    return write("facts.tsv", "".join(f"e{n // 3}\tr{n % 3}\te{n * 7 % ENTITIES}\n" for n in range(FACTS)))


@pytest.fixture
def managed(tmp_path):
    with sensegraph.connect(tmp_path / "home") as graph:
        yield graph
        assert not graph.stop().running


@pytest.fixture
def leave(monkeypatch):
    """Makes every disk report so many free bytes."""

    def leave(free):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(total=10**9, free=free))

    return leave


def test_the_command_prints_each_step_and_writes_nothing(facts, tmp_path):
    command = ["estimate", "triples", str(facts), "--dim", "8", "--home", str(tmp_path / "home")]
    found = json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout)
    assert found["counts"] == {"records": FACTS, "facts": FACTS, "entities": ENTITIES, "relations": 3}
    assert [step["command"] for step in found["steps"]] == ["load", "train transfer", "train predictor"]
    assert found["exact"] and found["fits"] and found["vectors"]["facts"] == ENTITIES
    text = CliRunner().invoke(main, command).stdout
    assert "3,000" in text and "train transfer" in text
    assert list(tmp_path.iterdir()) == [facts]


def test_each_model_that_the_files_give_data_to_is_estimated(managed, facts, write):
    found = managed.estimate("wikipedia", write("articles", samples.topical_articles()), triples=facts)
    assert [step.command for step in found.steps[1:]] == ["train mpme", "train transfer", "train predictor"]


def test_a_lean_graph_fewer_dimensions_and_fewer_epochs_take_less(managed, facts):
    def steps(**options):
        return managed.estimate("triples", facts, **options).steps[:2]

    (load, train), (lean_load, lean_train) = steps(), steps(lean=True)
    # Each fact's edge gets a vector of 200 floats, unless the graph is lean.
    assert lean_load.disk < load.disk and train.disk - lean_train.disk > FACTS * 200 * 4
    assert steps(dim=20)[1].disk < train.disk / 3
    assert steps(epochs=10_000)[1].seconds > 10 * steps(epochs=1)[1].seconds


def test_a_memory_cap_moves_the_tables_to_disk_or_is_too_low(managed, write):
    many = write("many.tsv", "".join(f"a{n}\tr\tb{n}\n" for n in range(20_000)))
    # With the optimiser's state, 40,000 vectors of 4,096 floats take 1.3 GB.
    free, capped, starved = (
        managed.estimate("triples", many, dim=4096, workers=1, memory=cap) for cap in ("9G", "900M", "50M")
    )
    assert free.steps[1].memory > 1.3e9 and not free.notes
    assert capped.steps[1].memory <= 900 << 20 and "on disk" in capped.notes[0]
    assert capped.steps[1].temporary > free.steps[1].temporary + 1.3e9
    assert not starved.fits and "Raise --memory" in starved.problems[0]


def test_a_predictor_that_does_not_fit_is_left_out_as_train_leaves_it_out(managed, facts):
    found = managed.estimate("triples", facts, dim=8, workers=1, memory="420M")
    assert found.fits and [step.command for step in found.steps] == ["load", "train transfer"]
    assert "leave out predictor" in found.notes[0] and "Raise --memory" in found.notes[0]


def test_sql_dumps_give_their_links_and_redirects(managed, tmp_path):
    tables = {
        "page": [(n, 0, f"P{n}", int(n == 9), 0, 1, None) for n in range(10)],
        "redirect": [(9, 0, "P0", "", "")],
        "linktarget": [(n, 0, f"P{n}") for n in range(10)],
        "pagelinks": [(n, 0, (n + step) % 9) for n in range(9) for step in (1, 2)] + [(9, 0, 0)],
    }
    found = managed.estimate("links", sql_dumps.dumps(tmp_path, tables, ".sql.gz"))
    assert found.counts == {"records": 19, "redirects": 1, "links": 18, "entities": 9}
    assert [step.command for step in found.steps] == ["load", "train mpme"]


def test_rows_and_unknown_settings_are_refused(managed, facts):
    with pytest.raises(UsageError, match="no known size"):
        managed.estimate("triples", [("a", "r", "b")])
    with pytest.raises(UsageError, match="dimm"):
        managed.estimate("triples", facts, dimm=8)


def test_a_load_that_would_fill_the_disk_is_refused_before_it_starts(managed, facts, leave):
    leave(100_100_000)
    assert not managed.estimate("triples", facts).fits
    with pytest.raises(DiskFullError, match=r"would need about .* 100 kB to spare.*--lean.*--no-check-disk"):
        managed.load("triples", facts)
    assert not (managed.home / "neo4j/data/databases").exists()


def test_a_load_that_was_sampled_or_is_not_checked_goes_ahead(graph, facts, leave):
    """Only temporary files count here, since the server is not a managed one."""
    leave(1_000_000)
    assert graph.load("triples", facts).added == FACTS
    leave(0)
    assert graph.load("triples", facts, check_disk=False).read == FACTS


def test_a_second_load_of_a_file_goes_ahead_since_the_store_holds_it_already(graph, facts, leave, tmp_path):
    graph.load("triples", facts)
    (store := tmp_path / "store").mkdir()
    (store / "records").write_bytes(bytes(2_000_000))
    leave(100_100_000)

    def check(source):
        files = Files([("triples", InputFile(facts))], sources=[source])
        room.check(files, room.Folders(store, tmp_path), False, False, graph._database)

    check(facts.name)
    with pytest.raises(DiskFullError):
        check("other.tsv")
