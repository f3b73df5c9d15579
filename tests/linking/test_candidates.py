"""The candidates that a search of the names adds, and the reads of the graph behind them."""

import random

import pytest

from sensegraph.core.records import Document
from sensegraph.graph.alias_table import AliasTable
from sensegraph.linking import name_search
from sensegraph.linking.candidates import CandidateGenerator
from tests.samples import article


def load(graph, folder):
    outlinks = ["São Paulo", "Chicago Bulls", "Nominalism", "Shaquille O'Neal", "Diode matrix"]
    (folder / "a.jsonl").write_text(article("A", "In [[Chicago]].", outlinks=outlinks), encoding="utf-8")
    graph.load("wikipedia", folder / "a.jsonl")


def candidates(graph, phrase, **options):
    document = Document(phrase, [(0, len(phrase))])
    [passage] = CandidateGenerator(AliasTable(graph._database()), [document], {}, **options).passages(
        document
    )
    return {
        each.profile.entity.title: "searched" if each.searched else "named"
        for each in passage.mentions[0].candidates
    }


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("Chicago", {"Chicago": "named", "Chicago Bulls": "searched"}),
        ("Sao Paulo", {"São Paulo": "named"}),
        ("O’Neal", {"Shaquille O'Neal": "searched"}),
        ("nominalistic", {"Nominalism": "searched"}),
        ("diode matrices", {"Diode matrix": "searched"}),
        ('Zzz" OR name:(* AND \\ ~', {}),
        ("The", {}),
        ("+", {}),
    ],
)
def test_a_search_finds_names_that_contain_or_resemble_the_phrase(prepared, phrase, expected):
    graph = prepared(load)
    assert candidates(graph, phrase, search=True, loose=[0]) == expected
    assert "searched" not in candidates(graph, phrase).values()


def test_likeness_is_the_dice_coefficient_of_trigrams():
    # " cat " has 3 trigrams and " cats " has 4, of which " ca" and "cat" are shared.
    assert name_search.likeness("cat", "Cats (musical)") == pytest.approx(4 / 7)
    assert name_search.likeness("malaga", "Málaga") == 1


def test_a_hubs_links_do_not_depend_on_the_order_of_loading(graph, write, monkeypatch):
    monkeypatch.setattr("sensegraph.graph.alias_table.MOST_LINKS", 3)
    for number in random.Random(0).sample(range(8), 8):
        graph.load("links", write(f"{number}.tsv", f"P{number}\tHub\n"))
    profiles = AliasTable(graph._database()).profiles(["wiki:Hub", "wiki:P0", "wiki:P1", "wiki:P2"])
    assert set(profiles["wiki:Hub"].linked_from) == {profiles[f"wiki:P{n}"].node for n in range(3)}
