import pytest

from sensegraph.text import tokenizer
from tests import samples


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("東京は日本の首都です。", "東京 は 日本 の 首都 です"),
        ("我们喜欢Python语言", "我们 喜欢 python 语言"),
        ("ภาษาไทยง่าย", "ภาษา ไทย ง่าย"),
        ("😀 𠮷 日本の首都", "𠮷 日本 の 首都"),
        ("서울은 수도", "서울은 수도"),
    ],
)
def test_languages_without_spaces_get_words(text, words):
    assert tokenizer.words(text) == words.split()
    assert [text[start:end].lower() for start, end in tokenizer.spans(text)] == words.split()


def test_japanese_trains_words_and_is_linked(graph, write):
    pages = (samples.article(f"記事{number}", "[[東京]]は[[日本]]の首都です。" * 3) for number in range(8))
    graph.load("wikipedia", write("pages", "".join(pages)))
    graph.train("mpme", dim=8, epochs=1)
    assert graph.query("MATCH (word:Word {text: '首都'}) RETURN word.count AS count") == [{"count": 24}]
    assert [each.title for each in graph.link("私は東京に行きます", min_score=0)] == ["東京"]
