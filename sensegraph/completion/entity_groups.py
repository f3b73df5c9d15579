"""Groups the entities by the relations that they have, which tells their kinds without a schema.

A directed relation is a relation or its inverse, numbered as `relation_rows` does. Its answers form a group:
the tails of "director" are directors. Further groups hold the instances of a class, where facts such as
"instance of" give one.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from sensegraph.core.batching import batches
from sensegraph.core.disk_array import AnyArray, Array, chunks, slices
from sensegraph.core.records import Facts
from sensegraph.core.storage import Storage
from sensegraph.core.unique import sorted_unique

MEMBERS = "group_members"
"""The name of the one array that grows with the facts."""
SAMPLE, MOST_OVERLAPS, MOST_CLASSES = 200, 128, 2000
"""How many answers of a relation are looked at, how many of the groups that they are in are kept, and how
many classes get a group.
"""
FACTS_AT_ONCE = 50_000


class EntityGroups:
    """The groups' members, and how far each relation's answers lie in each group."""

    def __init__(self, arrays: Mapping[str, AnyArray]) -> None:
        """`arrays` are those that `pack` made."""
        self._members, self._starts = arrays[MEMBERS], arrays["group_starts"][:]
        self._overlap_starts = arrays["overlap_starts"][:]
        self._overlap_groups, self._overlap_shares = arrays["overlap_groups"][:], arrays["overlap_shares"][:]
        self.classes: list[int] = arrays["group_classes"][:].tolist()
        """The entity that names each class. Their groups follow those of the directed relations."""
        self.sizes, self.facts = np.diff(self._starts), arrays["relation_facts"][:]
        """Each group's number of members, and each relation's number of facts."""

    @staticmethod
    def pack(
        facts: Iterable[Facts],
        find: Callable[[Sequence[str]], Array],
        relations: Sequence[str],
        classifying: Sequence[bool],
        storage: Storage,
    ) -> dict[str, AnyArray]:
        """Returns the groups as arrays. `find` gives each entity's row, or −1 if it has none."""
        count, classes = len(relations), dict[int, int]()
        sizes, is_classifying = np.zeros(count, np.int64), np.array(classifying, bool)

        def memberships() -> Iterator[Array]:
            for heads, kinds, tails in _numbered(facts, find, relations):
                sizes[:] += np.bincount(kinds, minlength=count)
                typed = is_classifying[kinds]
                for tail in np.unique(tails[typed]).tolist():
                    if len(classes) < MOST_CLASSES:
                        classes.setdefault(tail, 2 * count + len(classes))
                groups = np.array([classes.get(each, -1) for each in tails[typed].tolist()], np.int64)
                instances = (groups << 32 | heads[typed])[groups >= 0]
                yield sorted_unique(kinds << 32 | tails, (kinds + count) << 32 | heads, instances)

        pairs = storage.sorted(storage.joined(chain([np.empty(0, np.int64)], memberships())))
        starts = np.zeros(2 * count + len(classes) + 1, np.int64)

        def members() -> Iterator[Array]:
            last = -1
            for part in chunks(pairs):
                new, last = part[np.diff(part, prepend=last) > 0], part[-1] if len(part) else last
                starts[1:] += np.bincount(new >> 32, minlength=len(starts) - 1)
                yield (new & 0xFFFFFFFF).astype(np.int32)

        kept = storage.joined(chain([np.empty(0, np.int32)], members()))
        np.cumsum(starts, out=starts)
        return {
            MEMBERS: kept,
            "group_starts": starts,
            "group_classes": np.array(list(classes), np.int64),
            "relation_facts": sizes,
            **_overlaps(kept, starts, 2 * count),
        }

    def members(self, group: int) -> Iterator[Array]:
        """Yields the rows of a group's entities, a chunk at a time."""
        start = self._starts[group]
        for part in slices(int(self.sizes[group]), 8):
            yield self._members[start + part.start : start + part.stop]

    def holds(self, groups: Iterable[int], rows: Array) -> Array:
        """Says for each of these entities whether it is in any of the groups."""
        found = np.zeros(len(rows), bool)
        for members in (part for group in groups for part in self.members(group) if len(part)):
            found |= members[members.searchsorted(rows).clip(max=len(members) - 1)] == rows
        return found

    def sample(self, group: int, most: int) -> Array:
        """Returns the rows of at most that many of a group's entities."""
        return _sample(self._members, self._starts, group, most)

    def overlaps(self, relation: int) -> tuple[Array, Array]:
        """Returns the groups that a directed relation's answers are in, and the share that is in each."""
        part = slice(*self._overlap_starts[relation : relation + 2])
        return self._overlap_groups[part], self._overlap_shares[part]


def _numbered(
    facts: Iterable[Facts], find: Callable[[Sequence[str]], Array], relations: Sequence[str]
) -> Iterator[Array]:
    """Yields batches of facts as three rows: heads, relations and tails. Unknown ones are left out."""
    numbers = {relation: number for number, relation in enumerate(relations)}
    for batch in batches(facts, FACTS_AT_ONCE, lambda each: len(each.tails)):
        heads = np.repeat(find([each.head for each in batch]), [len(each.tails) for each in batch])
        kinds = np.array([numbers.get(name, -1) for each in batch for name in each.relations], np.int64)
        table = np.stack([heads, kinds, find([tail for each in batch for tail in each.tails])])
        yield table[:, (table.min(axis=0) >= 0) & (table[0] != table[2])]


def _sample(members: AnyArray, starts: Array, group: int, most: int) -> Array:
    size = starts[group + 1] - starts[group]
    return members[starts[group] + np.arange(count := min(size, most)) * size // max(count, 1)]


def _overlaps(members: AnyArray, starts: Array, relations: int) -> dict[str, Array]:
    """Counts the groups that a sample of each directed relation's answers are in."""
    samples = [_sample(members, starts, group, SAMPLE) for group in range(relations)]
    sampled = sorted_unique(np.empty(0, np.int32), *samples)
    found = [np.empty(0, np.int64)]
    for part in slices(len(members), 8):
        rows = members[part]
        places = np.flatnonzero(np.isin(rows, sampled))
        found.append(
            rows[places].astype(np.int64) << 32 | starts.searchsorted(part.start + places, "right") - 1
        )
    pairs = np.sort(np.concatenate(found))
    entities, groups = pairs >> 32, pairs & 0xFFFFFFFF
    kept, shares = [np.empty(0, np.int64)], [np.empty(0)]
    for sample in samples:
        firsts = entities.searchsorted(sample)
        lengths = entities.searchsorted(sample, "right") - firsts
        places = np.repeat(firsts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
        own, counts = np.unique(groups[places], return_counts=True)
        best = np.argsort(-counts, kind="stable")[:MOST_OVERLAPS]
        kept.append(own[best])
        shares.append(counts[best] / max(len(sample), 1))
    return {
        "overlap_starts": np.cumsum(list(map(len, kept))),
        "overlap_groups": np.concatenate(kept, dtype=np.int32),
        "overlap_shares": np.concatenate(shares, dtype=np.float32),
    }
