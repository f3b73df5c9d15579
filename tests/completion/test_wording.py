"""What is read from a text and from a relation's id. The expected values follow from English grammar."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensegraph.completion.relation_names import RelationName
from sensegraph.completion.wording import Wording
from sensegraph.text.thesaurus import AGENT, AMOUNT, PLACE, TIME


def read(text):
    """X is the known entity, and ___ the blank."""
    asks_subject = "___" not in text or text.index("___") < text.index("X")
    known, blank = ("{object}", "{subject}") if asks_subject else ("{subject}", "{object}")
    return Wording.of(text.replace("X", known).replace("___", blank), asks_subject)


@pytest.mark.parametrize(
    ("text", "focus"),
    [
        ("What is X's religion?", "religion"),
        ("X's religion is ___", "religion"),
        ("The religion of X is ___", "religion"),
        ("___ is the capital of X", "capital"),
        ("In which country was X born?", "country"),
        ("Which band plays X?", "band"),
        ("Which X state borders on the sea?", "state borders"),
        ("What kind of film is X?", "kind"),
        ("X sang in the band ___", "band"),
        ("Could you tell me what genre X is?", "genre"),
        ("Who directed the film X?", ""),
        ("X was born in ___", ""),
    ],
)
def test_the_focus_names_the_kind_of_the_answer(text, focus):
    assert [word.text for word in read(text).words if word.is_focus] == focus.split()


@pytest.mark.parametrize(
    ("text", "answer_type"),
    [
        ("Who built X?", AGENT),
        ("Do you know where X is?", PLACE),
        ("When was X built?", TIME),
        ("In what year was X built?", TIME),
        ("How many live in X?", AMOUNT),
        ("How did X die?", None),
        ("X, who sang, lived in which town?", None),
    ],
)
def test_the_question_word_gives_the_type_of_the_answer(text, answer_type):
    assert read(text).answer_type == answer_type


@pytest.mark.parametrize(
    ("text", "is_agent"),
    [
        *((text, True) for text in ("X manages ___", "Who does X manage?", "Who is managed by X?")),
        *((text, True) for text in ("X is the manager of ___", "Whose manager is X?", "X has managed ___")),
        *((text, False) for text in ("Who manages X?", "Who is X's manager?", "X is managed by ___")),
        *((text, False) for text in ("Who was X managed by?", "The manager of X is ___", "___ manages X")),
    ],
)
def test_the_grammar_says_who_does_what(text, is_agent):
    assert [word.known_is_agent for word in read(text).words if word.is_content] == [is_agent]


@pytest.mark.parametrize(
    "id", ["reports_to", "reportsTo", "REPORTS_TO", "reports-to", "Reports to", "http://x.org/hr#reportsTo"]
)
def test_a_relation_is_read_in_any_style_of_id(id):
    assert RelationName.of(id) == (["reports", "to"], [], [], [])


def test_a_freebase_id_has_a_type_and_two_properties():
    name = RelationName.of("/people/person/spouse_s./people/marriage/type_of_union")
    assert name == (["type", "of", "union"], ["spouse"], ["person"], ["people", "people", "marriage"])
    assert name.nouns() == ("person", "type")


@pytest.mark.parametrize("id", ["manages", "manager_of", "reports_to", "acquired"])
def test_the_head_is_the_agent_of_an_active_verb(id):
    assert RelationName.of(id).head_is_agent() > 0


@pytest.mark.parametrize("id", ["manager", "managers", "managed_by", "has_manager", "located_in"])
def test_the_tail_is_the_agent_of_a_noun_and_of_a_passive_verb(id):
    assert RelationName.of(id).head_is_agent() < 0


WORDS = "what which who how is the of kind name s by has film built whose many , ? İ 東京".split()


@given(st.lists(st.sampled_from(WORDS), max_size=7), st.data())
def test_any_order_of_words_is_read(words, data):
    marked = data.draw(st.permutations([*words, "X", *data.draw(st.sampled_from([[], ["___"]]))]))
    kept = [word for word in marked if word not in (",", "?", "X", "___")]
    assert [word.text for word in read(" ".join(marked)).words] == [each.replace("İ", "i") for each in kept]


@given(st.text("/._#:aB s", max_size=14))
def test_any_id_is_read(id):
    name = RelationName.of(id)
    assert abs(name.head_is_agent()) <= 1 and len(name.nouns()) == len(name.answer_types()) == 2
