"""In this world each person has a birthplace and an employer, and sentences tell of all but the last few."""

import random

from tests.samples import question, sentence

PEOPLE, TOLD = 60, 48
BORN, FIRM = ([random.Random(seed + n).randrange(12) for n in range(PEOPLE)] for seed in (0, 1000))
UNTOLD = range(TOLD, PEOPLE)


def link(name):
    return f"[[wiki:{name}|{name}]]"


def sentences(people):
    return "".join(
        sentence(f"{link(f'Person{n}')} {words} {link(name)} long ago.")
        for n in people
        for words, name in (
            ("first saw daylight in", f"City{BORN[n]}"),
            ("draws a wage from", f"Firm{FIRM[n]}"),
            ("is a native of", f"Land{BORN[n] % 6}"),
        )
    )


def questions(people):
    return "".join(question(f"Who pays {link(f'Person{n}')}?", f"wiki:Firm{FIRM[n]}") for n in people)


def load(graph, folder, order=1):
    facts = [(f"Person{n}", "birthplace", f"City{BORN[n]}") for n in range(PEOPLE)]
    facts += [(f"Firm{FIRM[n]}", "employs", f"Person{n}") for n in range(PEOPLE)]
    facts += [(f"City{n}", "lies_in", f"Land{n % 6}") for n in range(12)]
    files = [
        ("triples", "".join(f"wiki:{h}\t{r}\twiki:{t}\n" for h, r, t in facts[::order])),
        ("sentences", sentences(range(TOLD)[::order]) + questions(range(TOLD))),
    ]
    for kind, content in files[::order]:
        (folder / kind).write_text(content)
        graph.load(kind, folder / kind)
