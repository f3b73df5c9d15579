import random

import networkx as nx
import pytest

from sensegraph import InputError, UsageError
from sensegraph.captions import relation_name
from sensegraph.graph import paths


def random_graph(graph, write, seed):
    """With parallel facts, facts both ways, loops and a hub."""
    rng = random.Random(seed)
    names = [f"e{n}" for n in range(14)]
    facts = {(rng.choice(names), rng.choice("pq"), rng.choice(names)) for _ in range(22)}
    facts |= {(name, "r", "e0") for name in rng.sample(names, 5)}
    facts |= {(tail, "q", head) for head, _, tail in rng.sample(sorted(facts), 4)}
    graph.load("triples", write("f.tsv", "".join("\t".join(fact) + "\n" for fact in facts)))
    peer = nx.MultiDiGraph()
    for head, relation, tail in facts:
        peer.add_edge(head, tail, relation)
        peer.add_edge(tail, head, f"^{relation}")
    counts = {name: sum(name in (head, tail) for head, _, tail in facts) for name in peer}
    return peer, counts, [tuple(rng.sample(sorted(peer), 2)) for _ in range(10)]


def expected(peer, counts, a, b, hub):
    passable = peer.subgraph([name for name in peer if counts[name] <= hub or name in (a, b)])
    found = [
        ([relation for *_, relation in path], [a, *(to for _, to, _ in path)])
        for path in nx.all_simple_edge_paths(passable, a, b, cutoff=4)
    ]
    return sorted(found, key=lambda path: (len(path[0]), sum(map(counts.get, path[1])), *path))


@pytest.mark.parametrize("seed", range(4))
def test_paths_are_those_that_networkx_finds(graph, write, seed, monkeypatch):
    peer, counts, pairs = random_graph(graph, write, seed)
    for hub in (4, 100):
        every = {pair: expected(peer, counts, *pair, hub) for pair in pairs}
        assert any(every.values())
        for k in (3, 10_000):
            for pair, wanted in every.items():
                found = graph.paths(*pair, k=k, max_facts=hub)
                assert [(path.relations, [each.id for each in path.entities]) for path in found] == wanted[:k]
        monkeypatch.setattr(paths, "HUB", hub)
        monkeypatch.setattr(paths, "PAIRS_IN_A_CALL", 4)
        assert paths.shortest(graph._database(), pairs, most=5) == {
            pair: [path for path in found if len(path[0]) == len(found[0][0])][:5]
            for pair, found in every.items()
            if found
        }


def test_a_path_has_at_most_four_facts_and_no_link(graph, write):
    graph.load("triples", write("f.tsv", "".join(f"wiki:E{n}\tnext\twiki:E{n + 1}\n" for n in range(5))))
    graph.load("links", write("l.tsv", "E0\tE5\n"))
    assert [path.relations for path in graph.paths("E4", "E0")] == [["^next"] * 4]
    assert graph.paths("E0", "E5") == []
    assert list(paths.shortest(graph._database(), [("wiki:E0", f"wiki:E{n}") for n in (0, 4, 5)], 1)) == [
        ("wiki:E0", "wiki:E4")
    ]
    with pytest.raises(UsageError, match="one entity"):
        graph.paths("E0", "wiki:E0")


def test_no_relation_can_look_like_a_backward_one(graph, write):
    with pytest.raises(InputError, match=r"line 2.*backward"):
        graph.load("triples", write("f.tsv", "a\tnext\tb\na\t^next\tb\n"))


def test_links_are_followed_where_an_entity_has_no_facts_or_when_asked(graph, run):
    graph.load("triples", [("wiki:A", "knows", "wiki:B"), ("wiki:C", "knows", "wiki:D")])
    links = [("B", "C"), ("C", "B"), ("E", "A"), ("List of all", "E"), ("List of all", "D")]
    graph.load("links", links)
    assert run("paths", "E", "D").stdout == "E -[links to]-> A -[knows]-> B -[links to]-> C -[knows]-> D\n"
    assert [path.relations for path in graph.paths("A", "E")] == [["^LINKS_TO"]]
    assert graph.paths("A", "E", links=False) == graph.paths("A", "D") == []
    assert [path.relations for path in graph.paths("A", "D", links=True)] == [["knows", "LINKS_TO", "knows"]]


def test_the_advice_is_an_option_that_helps(graph, run):
    graph.load("triples", [(f"wiki:{a}", "r", f"wiki:{b}") for a, b in ("AB", "BC", "DE", "FG")])
    graph.load("links", [("A", "D")])
    assert "--max-facts" in run("paths", "A", "C", "--max-facts", 1).stderr
    assert "--links" in (advice := run("paths", "A", "D").output) and "--max-facts" not in advice
    assert "--" not in run("paths", "A", "F").output


@pytest.mark.parametrize(
    ("relation", "name"),
    [
        ("/location/location/adjoin_s./location/adjoining_relationship/adjoins", "adjoins"),
        ("/film/actor/film./film/performance/character", "film / character"),
        ("speed_in_m_s", "speed in m s"),
    ],
)
def test_a_relations_caption_says_each_part_once(relation, name):
    assert relation_name(relation) == name
