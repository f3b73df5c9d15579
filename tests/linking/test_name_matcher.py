import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensegraph.core.records import Article
from sensegraph.graph.documents import NamedEntity
from sensegraph.linking.name_matcher import NameMatcher


def own(id, name, *aliases):
    return NamedEntity(id, None, name, [name], [], list(aliases), [id], True)


def titled(title, *redirects):
    return NamedEntity(f"wiki:{title}", title, title, [], list(redirects), [], [], False)


ENTITIES = [
    *(own("SKU-7", "Tide Pump", "tidey"), own("tide", "Tide"), own("it", "IT"), own("will", "Will")),
    *(
        own("target", "Target"),
        own("cpp", "C++"),
        own("oneil", "O'Neil"),
        own("7", "7"),
        own("tokyo", "東京"),
    ),
    *(own("j1", "Jordan Lee", "Jordan"), own("j2", "Jordan Diaz", "Jordan"), own("oslo", "Oslo")),
    *(titled("The Time"), titled("Operating system", "OS"), titled("Mercury (planet)")),
    *(titled("Python (language)"), titled("Python")),
]
MATCHER = NameMatcher(ENTITIES, lambda ids: {"j2": ["oslo"]})


def found(text, name=None):
    anchors = MATCHER.anchored(Article("document:d", text, (), (), name=name)).anchors
    return {text[start:end]: target for start, end, target in anchors}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A TIDE PUMP, a tide\npump.", {"TIDE PUMP": "#SKU-7", "tide\npump": "#SKU-7"}),
        ("A Tide\n\nPump", {"Tide": "#tide"}),
        ("See sku-7, SKU-77, SKU-7-B and Tidey.", {"sku-7": "#SKU-7", "Tidey": "#SKU-7"}),
        ("We target Target's stores at Target.com.", {"Target": "#target"}),
        ("Target them. We target all.", {}),
        ("ask target about oslo", {"target": "#target", "oslo": "#oslo"}),
        ("It is IT. Will 7 do?", {"IT": "#it"}),
        ("O’Neil writes C++, not C.", {"O’Neil": "#oneil", "C++": "#cpp"}),
        ("私は東京に住む", {"東京": "#tokyo"}),
        ("At the time, an operating system or Os.", {"operating system": "Operating system"}),
        (
            "An OS on Mercury in Python",
            {"OS": "Operating system", "Mercury": "Mercury (planet)", "Python": "Python"},
        ),
    ],
)
def test_names_are_found_where_their_letter_case_allows(text, expected):
    assert found(text) == expected


def test_a_shared_name_goes_to_the_entity_that_the_rest_of_the_document_supports():
    assert found("Ask Jordan in Oslo.")["Jordan"] == "#j2"
    assert found("Jordan Lee is in Oslo. Ask Jordan.")["Jordan"] == "#j1"
    assert found("Ask Jordan.", name="Jordan Lee") == {"Jordan": "#j1"}
    before = MATCHER.undecided
    assert found("Ask Jordan.") == {} and MATCHER.undecided == before + 1


def test_the_digest_changes_with_a_name_and_with_the_facts_of_namesakes():
    others = NameMatcher(ENTITIES[1:], lambda _: {"j2": ["oslo"]}), NameMatcher(ENTITIES, lambda _: {})
    assert len({MATCHER.digest, *(each.digest for each in others)}) == 3


@given(
    st.lists(st.sampled_from(["Tide", "Pump", "Oslo", "SKU", "-", "7", ".", " ", "\n", "İ", "\u200b", "😀"]))
)
def test_anchors_are_in_order_never_overlap_and_are_all_outlinks(parts):
    document = MATCHER.anchored(Article("document:d", "".join(parts), (), ()))
    ends = [0, *(at for start, end, _ in document.anchors for at in (start, end)), len(document.text)]
    assert ends == sorted(ends)
    assert sorted({target for *_, target in document.anchors}) == list(document.outlinks)
