"""In this world, people are citizens of the land of their birthplace. The last few lack that fact."""

import random

PEOPLE, TOLD, CITIES, LANDS = 200, 180, 20, 5
BORN = [random.Random(n).randrange(CITIES) for n in range(PEOPLE)]
UNTOLD = range(TOLD, PEOPLE)
NATIONALITY, SPOUSE = "/people/person/nationality", "/people/person/spouse"
WRONG = ("City3", NATIONALITY, "Person7")
"""The one fact that makes no sense."""


def land(person):
    return f"Land{BORN[person] % LANDS}"


def facts():
    found = [(f"Person{n}", "born_in", f"City{BORN[n]}") for n in range(PEOPLE)]
    found += [(f"City{n}", "lies_in", f"Land{n % LANDS}") for n in range(CITIES)]
    found += [(f"Person{n}", NATIONALITY, land(n)) for n in range(TOLD)]
    # Person1's marriage to Person0 is stored in one direction only.
    found += [(f"Person{n}", SPOUSE, f"Person{n ^ 1}") for n in range(1, PEOPLE)]
    return [*found, WRONG]


def missing():
    return [(f"Person{n}", NATIONALITY, land(n)) for n in UNTOLD]


def table(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def load(graph, folder):
    (folder / "facts.tsv").write_text(table(facts()))
    graph.load("triples", folder / "facts.tsv", source="citizens")


def train(graph, _folder):
    graph.train("predictor", dim=16, workers=1)
