import json

import pytest

from sensegraph import UsageError
from tests import samples
from tests.samples import article


def test_related_lists_the_topic_first_and_one_threshold_parts_it_from_the_rest(trained, topics):
    lists = {topic: trained.related(f"{topic} 3", 24) for topic in samples.TOPICS}
    assert all(topics(found[:7]) == [topic] * 7 for topic, found in lists.items())
    own, others = (
        [
            each.score
            for topic, found in lists.items()
            for each in found
            if each.mid and (topic.lower() in each.id) == is_own and each.title
        ]
        for is_own in (True, False)
    )
    assert 1 > min(own) > max(others) > 0


def test_the_ready_query_and_the_shell_give_the_same_list(trained, run):
    expected = list(map(vars, trained.related("Quicksilver", 5)))
    assert trained.query("related", name="quicksilver ", k=5) == expected
    assert json.loads(run("related", "Quicksilver", "-k", 5, "--json").stdout) == expected


def test_a_vector_that_rests_on_little_leads_nearest_but_not_related(trained):
    vector = trained.vectors("Planet 3")[0].tolist()
    trained.query("MATCH (e:Entity {title: 'Obscure rock'}) SET e.embedding = $vector", vector=vector)
    assert trained.nearest("Planet 3", 1)[0].title == "Obscure rock"
    assert trained.related("Planet 3", 1)[0].title != "Obscure rock"


def test_twins_are_listed_once_and_never_beside_each_other(trained, write):
    titles = ["Metal-4", "METAL 3", "Alloy", "Alloys", "Tin Inc.", "C", "C++", "List of metals", "Ore", "ORE"]
    trained.load("links", [(f"Metal {n}", title) for n in range(8) for title in titles])
    trained.load("links", [("Alloy", "Metal 1")])
    trained.load("names", [(samples.mid("Metal", 5), "Tin Inc.")])
    trained.load("wikipedia", write("two", article("Ore", "A rock.") + article("ORE", "A band.")))
    found = {each.title for each in trained.related("Metal 3", 100)}
    assert found & {*titles, "Metal 4", "Metal 5"} == {
        "Metal 4",
        "Metal 5",
        "Alloy",
        "C",
        "C++",
        "Ore",
        "ORE",
    }


def test_an_entity_without_a_vector_gets_a_list_and_a_warning(trained, topics):
    found = trained.related("Obscure rock", 3)
    assert topics(found) == ["Planet"] * 3 and found.inferred and "inferred" in found.warnings[0]


def test_both_work_before_any_training(prepared, topics):
    graph = prepared(samples.load_topics)
    assert topics(graph.related("River 3", 5)) == ["River"] * 5
    assert graph.search("a rock that is obscure")[0].title == "Obscure rock"


@pytest.mark.parametrize("topic", samples.TOPICS)
def test_search_finds_a_topic_by_words_that_no_name_holds(trained, topics, topic):
    found = trained.search(" ".join(samples.TOPICS[topic].split()[:3]), 5)
    assert topics(found) == [topic] * 5
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)


@pytest.mark.parametrize(("text", "title"), [("obscure rock", "Obscure rock"), ("Venus", "Planet 1")])
def test_search_finds_a_name(trained, run, text, title):
    assert trained.search(text)[0].title == title
    assert list(json.loads(run("search", text, "--json").stdout)[0]) == [
        "id",
        "title",
        "mid",
        "name",
        "score",
    ]


@pytest.mark.parametrize(
    "text", ['ore AND ( " * ~ \\ NOT', "ore\x00 \ud800 ore", "ore " * 500, "x" * 1500 + " ore"]
)
def test_whatever_is_typed_is_only_words(trained, topics, text):
    assert topics(trained.search(text, 1)) == ["Metal"]


def test_a_text_without_a_known_word_finds_nothing_and_one_without_any_is_refused(trained):
    assert trained.search("qqq zzz") == []
    for text in ("", "?!", "ore " * 501):
        with pytest.raises(UsageError):
            trained.search(text)
