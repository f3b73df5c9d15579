import pytest

from sensegraph import UnknownNameError
from sensegraph.graph import resolution
from tests.samples import article


def load(graph, folder):
    (folder / "articles").write_text(
        article("Code", "[[Java (language)|Java]] " * 12 + "[[Java]] [[Amazon (shop)|Amazon]] " * 2)
        + article("Trip", "[[Amazon River|Amazon]] [[Bletchley Park]] [[Bleach]] [[List of parks|parks]]")
        + article("Bletchley Park", "[[Paris]] " * 6 + "[[Paris (myth)|Paris]] [[Code]]")
    )
    graph.load("wikipedia", folder / "articles")
    graph.load("links", [(f"Page {n}", title) for n in range(20) for title in ("New York City", "Go (game)")])
    graph.load("links", [("Page 1", "Go"), ("Page 1", "New Youth Club"), ("Page 1", "Big Red Bus")])


@pytest.fixture
def loaded(prepared):
    return prepared(load)


def match(graph, name):
    return resolution.match(graph._database(), name)


@pytest.mark.parametrize(
    ("name", "title", "warning"),
    [
        ("Java", "Java", '"Java (language)", is far more used: 12 anchors against 2'),
        ("java", "Java", '"Java (language)"'),
        ("Go", "Go", '"Go (game)", is far more used: 20 links and facts against 1'),
        ("NYC", "New York City", "initials"),
        ("wiki:Java", "Java", None),
        ("Paris", "Paris", None),
        ("amazon", "Amazon (shop)", None),
    ],
)
def test_a_title_wins_and_a_far_more_used_sense_is_named(loaded, name, title, warning):
    found = match(loaded, name)
    assert found.entity.title == title
    assert warning in found.warning if warning else found.warning is None


@pytest.mark.parametrize("name", ["parks", "BRB"])
def test_a_list_or_the_initials_of_an_obscure_entity_are_no_sense(loaded, name):
    with pytest.raises(UnknownNameError):
        match(loaded, name)


@pytest.mark.parametrize("typed", ["Bletch", "Bletchley", "Blechley Prak"])
@pytest.mark.parametrize(
    "command",
    [
        "nearest {}",
        "related {}",
        "vectors {}",
        "similarity Java {}",
        "paths Java {}",
        "nearest Java --linked-with {}",
        "senses {}",
        "browse --no-open {}",
        "remove articles {}",
    ],
)
def test_part_of_a_name_or_a_slip_gets_close_names_in_every_command(loaded, run, command, typed):
    printed = run(*(typed if word == "{}" else word for word in command.split()))
    assert printed.exit_code == 1 and "did you mean:\n  bletchley park" in printed.stderr.lower()


@pytest.mark.parametrize(
    "name", ["Bletchley Park", " bletchley  PARK ", "bletchley_Park", "wiki:Bletchley Park", "java", "AMAZON"]
)
def test_the_ready_queries_take_a_name_for_the_same_entity(loaded, name):
    title = match(loaded, name).entity.title
    assert {row["entity"] for row in loaded.query("phrases", name=name)} == {title}
    assert loaded.query("neighbourhood", name=name)[0]["path"].startswith(f"{title} ")
    assert loaded.query("paths", a=name, b="Trip")[0]["path"].startswith(f"{title} ")
    assert loaded.query("related", name=name) == list(map(vars, loaded.related(title)))


@pytest.mark.parametrize("name", ["", " ", '"', "\\", 'a" OR "b', "*", "Bletch"])
def test_a_strange_name_is_not_found_by_the_ready_queries(loaded, name):
    assert [loaded.query(each, name=name) for each in ("nearest", "related", "phrases")] == [[]] * 3
