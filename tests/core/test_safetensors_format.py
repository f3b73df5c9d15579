import numpy as np
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from sensegraph.core.safetensors_format import LENGTH_BYTES, parse_header, pieces

DTYPES = st.sampled_from(["?", "u1", "i4", "i8", "u4", "u8", "f2", "f4", "f8"])
STATES = st.dictionaries(
    st.text("abé.", min_size=1),
    arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, min_side=0)),
    max_size=5,
)


def described(state):
    return {name: (array.dtype, array.shape, array.tobytes()) for name, array in state.items()}


@given(STATES, st.integers(1, 100))
def test_the_library_reads_what_is_written_in_pieces(state, size):
    transposed = {name: array.T for name, array in state.items()}
    assert described(safetensors.numpy.load(b"".join(pieces(transposed, size)))) == described(transposed)


@given(STATES)
def test_the_header_of_what_the_library_writes_locates_every_array(state):
    file = safetensors.numpy.save(state, {"written by": "the library"})
    start = LENGTH_BYTES + int.from_bytes(file[:LENGTH_BYTES], "little")
    entries = parse_header(file[LENGTH_BYTES:start])
    found = {
        name: (each.dtype, each.shape, file[start:][each.start : each.end]) for name, each in entries.items()
    }
    assert found == described(state)


def test_no_piece_of_a_large_array_is_larger_than_asked():
    assert max(map(len, pieces({"table": np.ones((1000, 10), np.float32)}, 400))) == 400
