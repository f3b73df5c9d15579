import pytest

from sensegraph.core import keys


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Mercury (planet)", "Mercury"),
        ("Gold (I) chloride (compound)", "Gold (I) chloride"),
        ("Bitten (Lost (TV) episode)", "Bitten"),
        ("Sunn O)))", "Sunn O)))"),
        ("f(x)", "f(x)"),
    ],
)
def test_only_the_last_bracket_qualifies_a_title(title, name):
    assert keys.unqualified(title) == name
