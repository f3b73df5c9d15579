import numpy as np
import pytest
import safetensors.numpy

from sensegraph import NoVectorError
from sensegraph.graph import run_state, runs

STATE = {
    "table": np.arange(600, dtype=np.float16).reshape(30, 20),
    "none": np.empty((0, 3)),
    "ids": np.arange(5),
}


@pytest.fixture
def stored(graph, monkeypatch):
    monkeypatch.setattr(run_state, "CHUNK_BYTES", 101)
    run = runs.record(graph._database(), "any", {}, {}, {}, STATE)
    monkeypatch.undo()
    return run


def test_a_state_comes_back_whatever_the_size_of_its_chunks(graph, stored):
    state = runs.read_state(graph._database(), stored)
    assert state.keys() == {*STATE, "tokenizer_version"}
    np.testing.assert_equal({name: state[name] for name in STATE}, STATE)


def test_the_chunks_together_are_one_safetensors_file(graph, stored):
    rows = graph.query("MATCH (state:RunState) RETURN state.data AS data ORDER BY state.part")
    file = safetensors.numpy.load(b"".join(row["data"] for row in rows))
    np.testing.assert_equal({name: file[name] for name in STATE}, STATE)


def test_an_array_is_read_only_when_it_is_used_and_a_lost_chunk_is_reported(graph, stored):
    graph.query("MATCH (state:RunState {part: 10}) DETACH DELETE state")
    state = runs.read_state(graph._database(), stored)
    assert "table" in state and state["ids"].tolist() == [0, 1, 2, 3, 4]
    with pytest.raises(NoVectorError, match=f"whole state of the run {stored.id}"):
        state["table"]
