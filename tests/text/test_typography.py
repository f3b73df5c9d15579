import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensegraph.text import phrases, tokenizer, typography
from sensegraph.text.casing import TOKEN, spellings

PIECES = [*"aIİıΣσ -'.’–ﬁＡ\u00ad\u200b\u200c\u00a0\u2011ب", "e\u0301", "I\u0307"]
texts = st.lists(st.sampled_from(PIECES)).map("".join)


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("King’s Lynn", "King's Lynn"),
        ("“Heroes” «Нева»", '"Heroes" "Нева"'),
        ("Mill\u00a0Brook\u2009Road", "Mill Brook Road"),
        ("Stoke\u2011on\u2010Trent – Paris—Nice", "Stoke-on-Trent - Paris-Nice"),
        ("\ufeffShef\u00adfield\u200b\u200d", "Sheffield"),
        ("Shefﬁeld", "Sheffield"),
        ("Ma\u0301laga", "Málaga"),
        ("ＮＨＫ（ﾃﾞｰﾀ）", "NHK(データ)"),
        ("km² Java™", "km² Java™"),
        ("می\u200cرود", "می\u200cرود"),
    ],
)
def test_typography_is_undone_and_spelling_is_kept(written, plain):
    assert typography.plain(written) == plain


@pytest.mark.parametrize(
    "name",
    [
        "King’s Lynn",
        "Rock ’n’ roll",
        "The ‘A’ Line",
        "“Heroes”",
        "Lyon–Saint-Étienne",
        "м ʼята",
        "東京（都）",
    ],
)
def test_a_typeset_name_is_among_the_variants_of_its_plain_form(name):
    assert name in typography.variants(typography.plain(name))


@given(texts)
def test_all_variants_are_the_same_plain_phrase(text):
    assert {typography.plain(each) for each in typography.variants(text)} == {typography.plain(text)}


def test_a_phrase_of_many_dashes_has_few_variants():
    assert len(typography.variants("a-" * 400)) == 3


@given(st.text(st.characters(max_codepoint=127)))
def test_ascii_is_only_lower_cased(text):
    assert phrases.key(text) == tokenizer.mention(text, "en") == " ".join(text.lower().split())


@given(texts, st.sampled_from(["", "tr"]))
def test_offsets_cut_the_words_out_of_the_text_as_given(text, language):
    cut = [tokenizer.lower(text[start:end], language) for start, end in tokenizer.spans(text)]
    assert [each.replace("ς", "σ") for each in cut] == [
        each.replace("ς", "σ") for each in tokenizer.words(text, language)
    ]


def test_no_letter_becomes_two_words():
    letters = [chr(code) for code in range(0x10000) if tokenizer.is_word(chr(code))]
    assert [each for each in letters if " " in tokenizer.lower(each)] == []


def test_a_token_has_no_invisible_character_at_its_ends():
    assert tokenizer.spans("\u200bOs\u00adlo\u200e \u2060 .", TOKEN) == [(1, 6), (10, 11)]


@pytest.mark.parametrize(
    ("text", "language", "words"),
    [
        ("İstanbul I\u0307stanbul i\u0307stanbul", "", "istanbul istanbul istanbul"),
        ("Irmak IRMAK İzmir I\u0307zmir", "tr", "ırmak ırmak izmir izmir"),
        ("Irmaq", "az-Latn", "ırmaq"),
        ("Iraq", "en", "iraq"),
        ("ΟΔΟΣ.Α οδοσ οδος 3σ", "", "οδος α οδος οδος 3σ"),
    ],
)
def test_letter_case_follows_the_language(text, language, words):
    assert tokenizer.words(text, language) == words.split()


def test_turkish_titles_are_looked_up_with_turkish_capitals():
    assert "İzmir İli" in spellings("izmir ili", "tr")
    assert "Irmak" in spellings("ırmak", "tr")


@given(texts, st.sampled_from(["en", "tr"]))
def test_a_phrase_finds_its_own_anchor_whichever_release_stored_it(text, language):
    recorded = phrases.mention_language([text], language)
    assert phrases.stored_mention(text, recorded) == tokenizer.mention(text, language)
    stored = {phrases.stored_mention(text, each) for each in (recorded, "")}
    assert stored <= set(phrases.mention_texts(text, recorded if language == "tr" else ""))
