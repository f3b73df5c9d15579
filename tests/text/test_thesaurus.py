import pytest

from sensegraph.text import english, thesaurus


@pytest.mark.parametrize("forms", ["write wrote written writes writing", "country countries", "win won wins"])
def test_the_forms_of_a_word_have_one_stem(forms):
    assert len(set(map(english.stem, forms.split()))) == 1


@pytest.mark.parametrize("words", ["country county", "university universal", "organization organ"])
def test_words_of_other_meanings_have_other_stems(words):
    assert len(set(map(english.stem, words.split()))) == 2


def test_a_phrase_is_found_in_any_order():
    for text in ("does she work for him", "for whom does she work"):
        found = dict(zip(text.split(), thesaurus.terms(text.split()), strict=True))
        assert "work_for" in found["work"] and "work_for" in found["for"] and found["she"] == ["she"]


def test_a_converse_is_marked_and_a_hint_goes_one_way():
    assert thesaurus.Related("parent", thesaurus.CONVERSE, True) in thesaurus.related("son")
    assert thesaurus.Related("gender", thesaurus.HINT) in thesaurus.related("woman")
    assert "woman" not in [each.term for each in thesaurus.related("gender")]
