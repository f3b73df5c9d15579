from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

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


@pytest.mark.parametrize(
    ("url", "title"),
    [
        ("https://en.wikipedia.org/wiki/Oslo", "Oslo"),
        ("http://en.m.wikipedia.org/wiki/King%27s_Lynn#History", "King's Lynn"),
        ("HTTPS://EN.WIKIPEDIA.ORG/wiki/AC/DC?oldid=1&action=view", "AC/DC"),
        ("//zh-min-nan.wikipedia.org/wiki/C++", "C++"),
        ("en.wikipedia.org/wiki/Guess_Who?_(game)", "Guess Who? (game)"),
        ("<https://es.wikipedia.org/wiki/M%C3%A1laga>", "Málaga"),
        ("https://en.wikipedia.org/w/index.php?oldid=3&title=AT%26T+Labs#top", "AT&T Labs"),
        ("https://zh.wikipedia.org/zh-hans/北京", "北京"),
        ("https://notwikipedia.org/wiki/Oslo", "Https://notwikipedia.org/wiki/Oslo"),
        ("Https://en.wikipedia.org/wiki/Oslo", "Https://en.wikipedia.org/wiki/Oslo"),
    ],
)
def test_a_wikipedia_url_names_its_article(url, title):
    assert keys.title(url) == title
    assert keys.key(f"wiki:{url}") == f"wiki:{title}"


@given(st.text("aZ9 /?&=+é語'()", min_size=1).map(lambda text: keys.title(f"A{text}")))
def test_an_escaped_title_comes_back_from_both_forms_of_url(title):
    assert keys.title(f"https://en.wikipedia.org/wiki/{quote(title)}?x=1") == title
    assert keys.title(f"https://en.wikipedia.org/w/index.php?title={quote_plus(title)}") == title


def test_a_url_without_a_title_is_refused():
    with pytest.raises(ValueError, match="holds no title"):
        keys.title("https://en.wikipedia.org/?curid=22309")
