import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensegraph import InputError
from sensegraph.core.records import Anchor, Article
from sensegraph.loaders import dispatch, files, title_list
from sensegraph.loaders.files import InputFile

GOOD = '{"title": "A", "text": "b"}'


@given(
    st.lists(st.text('a]},"\\\né', max_size=9), min_size=1, max_size=5),
    st.sampled_from([None, 2]),
    st.integers(1, 50),
)
def test_an_array_gives_its_articles_wherever_it_is_cut(tmp_path_factory, texts, indent, block_length):
    path = tmp_path_factory.getbasetemp() / "articles.json"
    path.write_text(json.dumps([{"Title": "A", "text": text} for text in texts], indent=indent))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "BLOCK_LENGTH", block_length)
        assert [article.text for article in dispatch.read("wikipedia", InputFile(path))] == texts


def test_sentences_and_titles_to_remove_come_from_arrays_too(write):
    sentence = {"text": "ab", "subject": [0, 1, "x"], "object": [1, 2, "y"]}
    for content in (json.dumps([sentence] * 2, indent=1), json.dumps(sentence, indent=1) * 2):
        assert [each[:2] for each in dispatch.read("sentences", InputFile(write("s", content)))] == [
            ("x", "y")
        ] * 2
    assert list(title_list.read_titles(InputFile(write("a", f"[{GOOD}]")))) == ["A"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f'[\n{GOOD},\n{{"title": "B"}}]', 'line 3: in item 2, "text" is missing'),
        (f"[{GOOD}, 7]", "line 1: in item 2, expected an object"),
        (f"[\n{GOOD}", "line 2: expected a comma .* found the end of the file"),
        (f"[\n{GOOD},", "line 2: not JSON"),
        (f'[{GOOD},\n{{"title":\n oops}}]', "line 3: not JSON"),
        (f'[{{"text": "{"a" * 5000}"}}]', "line 1: .*over 4,000 characters"),
        ('[{"a": ' + "[" * 3000, "line 1: .*nested too deeply"),
        ('[{"title": "A", "text": "é"}]'.encode("latin-1"), "line 1: .*not UTF-8"),
        ('{"title": "A", "text": "b", "revision": 7.5}', 'line 1: "revision" must be a whole number'),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_json_is_refused_with_its_place(write, monkeypatch, content, message):
    monkeypatch.setattr(files, "MAX_LINE_LENGTH", 4000)
    with pytest.raises(InputError, match=f"a.json {message}"):
        list(dispatch.read("wikipedia", InputFile(write("a.json", content))))


def test_whole_numbers_may_have_a_point_and_the_language_is_the_loads(write):
    file = InputFile(
        write("a", '# x\n{"title": "A", "text": "bc", "anchors": [[0.0, 1.0, "B"]], "revision": 7.0}')
    )
    (article,) = dispatch.read("wikipedia", file, "TR")
    assert article == Article("A", "bc", (Anchor(0, 1, "B"),), ("B",), 7, None, "tr")
    assert type(article.revision) is type(article.anchors[0].end) is int
    assert file.left_out == {"comment lines": 1}


def test_a_revision_of_nan_is_a_missing_one(write):
    file = InputFile(write("a", json.dumps({"title": "A", "text": "b", "revision": float("nan")})))
    assert [article.revision for article in dispatch.read("wikipedia", file)] == [0]


def test_an_array_of_wikidatas_entities_is_not_taken_for_articles(write):
    entity = {"type": "item", "id": "Q1", "labels": {"en": {"language": "en", "value": "All"}}}
    path = write("w", f"[\n{json.dumps(entity)}\n]\n")
    assert list(dispatch.read("names", InputFile(path))) == [("Q1", "All")]
    with pytest.raises(InputError, match="is Wikidata's JSON, which holds no wikipedia"):
        dispatch.read("wikipedia", InputFile(path))
