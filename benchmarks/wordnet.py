"""Writes a graph like WN18RR from WordNet's own files: few relations, long chains and no names.

    python -m benchmarks.wordnet /usr/share/wordnet WORK

The first folder holds `data.noun` and its like, as Debian's package wordnet-base installs them. WORK gets
`train.txt.gz`, `valid.txt.gz` and `test.txt.gz`. The relations are WN18RR's (Dettmers et al. 2018), but the
synsets and the split are not, so figures on this graph do not compare with published ones.
"""

import argparse
import gzip
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from sensegraph.core.records import Triple

POINTERS = {
    **{"@": "hypernym", "@i": "instance_hypernym", "+": "derivationally_related_form", "^": "also_see"},
    **{"%m": "member_meronym", "%p": "has_part", "$": "verb_group", ";c": "synset_domain_topic_of"},
    **{"-r": "member_of_domain_region", "-u": "member_of_domain_usage"},
}
FEWEST_FACTS, HELD_OUT = 4, 3100
"""A synset is kept if it is in this many facts. So many facts go to validation, and as many to the test."""


def facts(folder: Path) -> Iterator[Triple]:
    for part, letter in {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}.items():
        for line in (folder / f"data.{part}").read_text().splitlines():
            if line.startswith(" "):  # The licence.
                continue
            fields = line.split()
            first = 5 + 2 * int(fields[3], 16)
            for at in range(first, first + 4 * int(fields[first - 1]), 4):
                if relation := POINTERS.get(fields[at]):
                    yield Triple(letter + fields[0], relation, fields[at + 2] + fields[at + 1])


def splits(folder: Path) -> dict[str, list[Triple]]:
    every = sorted(set(facts(folder)))
    counts = Counter(end for each in every for end in each[::2])
    kept = [each for each in every if min(counts[each.head], counts[each.tail]) >= FEWEST_FACTS]
    random.Random(0).shuffle(kept)
    counts, train, held_out = Counter(end for each in kept for end in each[::2]), [], list[Triple]()
    for each in kept:
        if len(held_out) < 2 * HELD_OUT and min(counts[each.head], counts[each.tail]) > 2:
            held_out.append(each)
            counts.subtract(each[::2])
        else:
            train.append(each)
    return {"train": train, "valid": held_out[::2], "test": held_out[1::2]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("wordnet", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name, triples in splits(arguments.wordnet).items():
        with gzip.open(arguments.work / f"{name}.txt.gz", "wt") as file:
            file.writelines("\t".join(each) + "\n" for each in triples)
        entities = {end for each in triples for end in each[::2]}
        print(f"{name}: {len(triples):,} facts of {len(entities):,} entities")


if __name__ == "__main__":
    main()
