"""A small company's own graph and documents, in which two teams have nothing in common."""

import random

GRAPH = """
CREATE (ada:Person {id: 'p1', name: 'Ada Okafor', age: 41}),
       (ben:Person:Manager {id: 'p2', name: 'Ben Sato'}),
       (cleo:Person {id: 'p3', name: 'Cleo Marsh'}), (dev:Person {id: 'p4', name: 'Dev Rao'}),
       (pumps:Team {id: 't1', name: 'Hydraulics'}), (sensors:Team {id: 't2', name: 'Electronics'}),
       (lisbon:Office {id: 'o1', title: 'Lisbon'}), (oslo:Office {id: 'o2', title: 'Oslo'}),
       (ada)-[:WORKS_IN {since: 2020}]->(pumps), (ben)-[:WORKS_IN]->(pumps),
       (cleo)-[:WORKS_IN]->(sensors), (dev)-[:WORKS_IN]->(sensors),
       (ada)-[:BASED_IN]->(lisbon), (ben)-[:BASED_IN]->(lisbon),
       (cleo)-[:BASED_IN]->(oslo), (dev)-[:BASED_IN]->(oslo)
"""
WORKS_IN = ["p1 WORKS_IN t1", "p2 WORKS_IN t1", "p3 WORKS_IN t2", "p4 WORKS_IN t2"]
BASED_IN = ["p1 BASED_IN o1", "p2 BASED_IN o1", "p3 BASED_IN o2", "p4 BASED_IN o2"]
TEAMS = {
    ("Ada Okafor", "Ben Sato", "Hydraulics", "Lisbon"): "valve water leak pipe pressure seal flow tank",
    ("Cleo Marsh", "Dev Rao", "Electronics", "Oslo"): "voltage circuit signal solder chip wire noise board",
}


def documents(count=12):
    """Rows for `load documents`. Each uses one team's names and words."""
    rng, rows = random.Random(0), []
    for number in range(count):
        names, words = list(TEAMS.items())[number % 2]
        phrases = (" ".join(rng.choices(words.split(), k=4)) for _ in range(8 * len(names)))
        sentences = [f"The {next(phrases)} {name} {next(phrases)}." for name in names * 4]
        rows.append({"id": f"d{number}", "title": f"Note {number}", "text": " ".join(sentences)})
    return rows


def create(graph, _folder=None):
    graph.query(GRAPH)


def load(graph, _folder=None):
    graph.load("graph")


def facts(graph):
    rows = graph.query("MATCH (a:Entity)-[f:FACT]->(b) RETURN a.id + ' ' + f.relation + ' ' + b.id AS fact")
    return sorted(row["fact"] for row in rows)


def own_part(graph):
    """The company's nodes and relationships, with all their properties."""
    rows = graph.query(
        """MATCH (n:Person|Team|Office) RETURN labels(n) AS labels, properties(n) AS properties,
        [(n)-[r]-(m) | [type(r), properties(r), m.id]] AS edges ORDER BY n.id"""
    )
    return [(sorted(row["labels"]), row["properties"], sorted(row["edges"], key=repr)) for row in rows]
