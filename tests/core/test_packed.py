from hypothesis import example, given
from hypothesis import strategies as st

from sensegraph.core.packed import InvertedIndex, PackedList, pack_index, pack_list

KEYS = st.text("ab é𝔸", max_size=2)


@given(st.lists(st.lists(st.none() | st.text() | st.integers())))
def test_a_packed_list_gives_its_items_back(items):
    packed = PackedList("x", pack_list("x", items), tuple)
    assert [packed[at] for at in range(len(items))] == list(map(tuple, items))


@given(st.lists(st.tuples(KEYS, st.integers(0, 5))), KEYS)
@example([("", 1)], "")
def test_an_index_gives_each_keys_numbers_once_in_their_first_order(pairs, other):
    index = InvertedIndex("x", pack_index("x", pairs))
    for key in {other, *dict(pairs)}:
        assert index[key].tolist() == list(dict.fromkeys(number for each, number in pairs if each == key))
        assert (key in index) == (key in dict(pairs))
