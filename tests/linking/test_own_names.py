"""A graph of facts and names alone is linked by its names and ids, in any letter case."""

import random

import pytest

from tests import samples

NAMES = {
    "SKU-0002": "Blue Widget",
    "SKU-0003": "wireless mouse",
    "AbC-17x": "McDonald Farms",
    "org_acme": "Acme",
    "p1": "Alice",
    "p2": "Zoë O’Neill",
    "band": "The Who",
    "word": "It",
    "tool": "C++ (beta) Kit",
    "/m/01": "Zed Quux",
    "/m/02": "Heat",
}


def load(graph, folder):
    (folder / "f.tsv").write_text("".join(f"{id}\tlisted_in\tCAT-9\n" for id in NAMES))
    (folder / "n.tsv").write_text("".join(f"{id}\t{name}\n" for id, name in NAMES.items()), encoding="utf-8")
    graph.load("triples", folder / "f.tsv")
    graph.load("names", folder / "n.tsv")


def add_articles(graph, folder):
    (folder / "a.jsonl").write_text(samples.topical_articles())
    graph.load("wikipedia", folder / "a.jsonl")
    graph.train("mpme", **samples.QUICK)


@pytest.fixture
def shop(prepared):
    return prepared(load)


def linked(graph, text, spans=None):
    return [(each.text, each.id) for each in graph.link(text, spans)]


@pytest.mark.parametrize("seed", range(6))
def test_a_name_or_an_id_matches_in_any_letter_case(shop, seed):
    rng = random.Random(seed)
    ids = "SKU-0002 SKU-0003 AbC-17x org_acme p2 tool /m/01".split()
    pairs = [*((NAMES[id], id) for id in ids), *((id, id) for id in (*ids[:4], "CAT-9"))]
    changes = [str.lower], [str.upper], *[[str.lower, str.upper]] * 4
    written = [("".join(rng.choice(changes[seed])(letter) for letter in name), id) for name, id in pairs]
    assert linked(shop, f"We asked about {', then '.join(name for name, _ in written)}.") == written


def test_a_given_span_matches_in_any_letter_case(shop):
    assert linked(shop, "mcdonald farms, sku-0002", [(0, 14), (16, 24)]) == [
        ("mcdonald farms", "AbC-17x"),
        ("sku-0002", "SKU-0002"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Order SKU-00021, XSKU-0002, SKU-0002-B, SKU-0004 or a band", []),
        ("Is it so? It is the who and the why.", []),
        ("We met Alice Jones.", []),
        ("The heat is on.", []),
        ("we saw heat", ["heat"]),
        ("I like The Who.", ["The Who"]),
        ("Ask Alice about the SKU-0002-based kit.", ["Alice", "SKU-0002"]),
        ("My colleague Alice knows Acme's boss.", ["Alice", "Acme"]),
        ("Acme Hires Alice Today", ["Acme", "Alice"]),
        ("ACME HIRES ZOË O'NEILL", ["ACME", "ZOË O'NEILL"]),
    ],
)
def test_only_whole_names_and_ids_are_linked(shop, text, expected):
    assert [each.text for each in shop.link(text)] == expected


def test_own_names_match_in_any_letter_case_beside_articles(prepared):
    graph = prepared(load, add_articles)
    assert linked(graph, "The Board sent Bob a blue widget, a Wireless Mouse and sku-0003.") == [
        ("blue widget", "SKU-0002"),
        ("Wireless Mouse", "SKU-0003"),
        ("sku-0003", "SKU-0003"),
    ]
