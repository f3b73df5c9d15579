import pytest

from sensegraph.core.records import Anchor, Article
from sensegraph.text import token_cache, tokenizer
from sensegraph.text.segments import CASE_BITS, TokenizedArticle
from sensegraph.text.token_cache import TokenCache


def fill(folder, *digests):
    cache = TokenCache(folder)
    for digest in digests:
        cache.add(digest, Article("T (x)", f"Text of {digest}!", (Anchor(0, 4, "U"),), ("U", "V")))
    cache.flush()


def held(folder, digests="abcdef"):
    return "".join(sorted(TokenCache(folder).find(set(digests))))


def files(folder):
    return list((folder / "tokens").iterdir())


def test_another_process_finds_an_article_as_it_was_added(tmp_path, monkeypatch):
    monkeypatch.setattr(token_cache, "SEGMENT_SIZE", 15)
    fill(tmp_path, *"abc")
    assert len(files(tmp_path)) == 2
    for digest, place in TokenCache(tmp_path).find(set("bcd")).items():
        article = TokenizedArticle("E", *place)
        words, targets = article.segment.vocabulary(), article.segment.targets()
        assert [words[each] for each in article.tokens >> CASE_BITS] == ["text", "of", digest, "!"]
        assert [words[each] for each in article.title] == ["t"]
        assert targets == ["U"]
        assert (article.anchors.tolist(), article.characters) == ([[0, 1, 0, 0]], 10)
    assert held(tmp_path, "bcd") == "bc"


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-9] + b"\0" + data[-8:]]
)
def test_a_damaged_segment_is_deleted(tmp_path, damage):
    fill(tmp_path, "a")
    [path] = files(tmp_path)
    path.write_bytes(damage(path.read_bytes()))
    fill(tmp_path, "b")
    assert held(tmp_path) == "b" and not path.exists()


def test_what_another_tokenizer_cut_is_not_used(tmp_path, monkeypatch):
    fill(tmp_path, "a")
    monkeypatch.setattr(tokenizer, "VERSION", tokenizer.VERSION + 1)
    assert held(tmp_path) == "" and not files(tmp_path)


def test_pruning_deletes_the_segments_that_are_mostly_unused_or_repeated(tmp_path):
    for digests in ("abc", "de", "ed"):
        fill(tmp_path, *digests)
    TokenCache(tmp_path).prune(set("ade"))
    assert held(tmp_path) == "de" and len(files(tmp_path)) == 1


def test_many_small_segments_do_not_pile_up(tmp_path, monkeypatch):
    monkeypatch.setattr(token_cache, "MOST_SMALL_SEGMENTS", 2)
    for digest, left in zip("abc", ("a", "ab", ""), strict=True):
        fill(tmp_path, digest)
        TokenCache(tmp_path).prune(set("abc"))
        assert held(tmp_path) == left
