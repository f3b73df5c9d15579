"""The methods of `Graph` that compare entities, and find them by their vectors."""

from collections.abc import Iterator
from numbers import Real
from typing import Any, overload

import numpy as np

from sensegraph.api.arguments import FilePath, Names, Vector, as_names, as_paths
from sensegraph.api.base import GraphBase
from sensegraph.core.progress import log
from sensegraph.core.vectors import Array
from sensegraph.embeddings import registry
from sensegraph.embeddings.registry import DEFAULT_SPACE
from sensegraph.errors import InputError, UsageError
from sensegraph.graph import filters, lease
from sensegraph.graph.nearest import check_k
from sensegraph.results import NearestOfLine, Neighbour, Neighbours, SimilarEdges, Similarity
from sensegraph.similarity import knn_graph, pairs, related, search, terms
from sensegraph.similarity.nearest import NearestSearch, as_vector
from sensegraph.similarity.spaces import TrainedSpaces


class SimilarityMethods(GraphBase):
    @overload
    def nearest(
        self,
        name: Names | Vector | None = ...,
        k: int = ...,
        space: str = ...,
        *,
        minus: Names = ...,
        vector: Vector | None = ...,
        having: Names = ...,
        linked_with: Names = ...,
        label: Names = ...,
        infer: bool = ...,
    ) -> Neighbours: ...
    @overload
    def nearest(
        self,
        *,
        file: FilePath,
        k: int = ...,
        space: str = ...,
        minus: Names = ...,
        having: Names = ...,
        linked_with: Names = ...,
        label: Names = ...,
        infer: bool = ...,
    ) -> Iterator[NearestOfLine]: ...
    def nearest(
        self,
        name: Any = None,
        k: int = 10,
        space: str = DEFAULT_SPACE,
        *,
        minus: Names = (),
        vector: Vector | None = None,
        file: FilePath | None = None,
        having: Names = (),
        linked_with: Names = (),
        label: Names = (),
        infer: bool = True,
    ) -> Neighbours | Iterator[NearestOfLine]:
        """Finds the entities whose vectors are nearest to an entity's. For a list to show, use `related`.

        Args:
            name: The entity's id, Freebase mid, title, redirect or name, or a phrase that links to it. For a
                list of them, the search is from their mean. It may also be a vector.
            k: How many entities to find, from 1 to 10,000.
            space: Which vectors to compare: "links" (what an entity is linked with), "text" (the words that
                it is described in), "facts" (the relations that it has) or "words", which gives words. By
                default it is "links" or, if that has no vectors, the space that has.
            minus: One or more names whose vectors are subtracted, as in an analogy.
            vector: A vector to search from, alone or added to the names'.
            file: A file with a name on each line, to search from each in turn.
            having: One or more facts that each result must have, as "RELATION" or "RELATION=ENTITY". A
                relation is given by its id or its name, after a `^` if the result is to be the fact's tail.
            linked_with: One or more entities to which a link or a fact must join each result.
            label: One or more labels from your own graph or table, of which each result must have one.
            infer: Whether an entity without a vector gets one that is inferred from the graph.

        Returns:
            The entities, nearest first, in a list that also says which entity each name was taken for. The
            score is the cosine or, in the "facts" space, 1 / (1 + distance²). For a file, an iterator that
            yields the answer for each line.

        Raises:
            UsageError: The space is unknown, `k` is out of range, or the vector does not fit the space.
            UnknownNameError: No entity, relation or label has this name. The error suggests similar names.
            AmbiguousNameError: Several entities have this name. The error lists them.
            NoVectorError: The space is not trained, or the entity has no vector and none can be inferred.
            InputError: The file cannot be read, or holds no name.

        Example:
            >>> for entity in graph.nearest("Microsoft", k=5):
            ...     print(entity.title, entity.score)
            >>> graph.nearest(["Paris", "Germany"], minus="France")
        """
        check_k(k)
        if vector is None and _is_vector(name):
            name, vector = None, name
        names, taken = as_names(name), as_names(minus)
        if (file is None) == (not names and vector is None):
            raise UsageError("Give either names or a vector, or else a file of names with --file.")
        lines = None if file is None else _read_names(file)
        point = None if vector is None else as_vector(vector)
        spaces = self._spaces()
        chosen = spaces.chosen(space, registry.searchable_spaces())
        wanted = filters.read(spaces.database, as_names(having), as_names(linked_with), as_names(label))
        nearest = NearestSearch(spaces, chosen, k, wanted, infer)
        return nearest.of_names(names, taken, point) if lines is None else nearest.of_lines(lines, taken)

    def nearest_cypher(self, name: str, k: int = 10, space: str = DEFAULT_SPACE) -> str:
        """Returns a query that gives what `nearest` does, ready to paste into Neo4j Browser.

        Args:
            name: The entity, as for `nearest`.
            k: How many entities to find, from 1 to 10,000.
            space: Which vectors to compare, as for `nearest`.

        Returns:
            A Cypher query with its parameters filled in. An inferred vector is written out in it.

        Raises:
            UsageError: The space is unknown, or `k` is out of range.
            UnknownNameError: No entity has this name. The error suggests similar names.
            AmbiguousNameError: Several entities have this name. The error lists them.
            NoVectorError: The space is not trained, or the entity has no vector and none can be inferred.

        Example:
            >>> print(graph.nearest_cypher("Microsoft", space="text"))
        """
        check_k(k)
        spaces = self._spaces()
        return NearestSearch(spaces, spaces.chosen(space, registry.searchable_spaces()), k).query_text(name)

    def related(self, name: str, k: int = 10) -> Neighbours:
        """Finds the entities to show beside one.

        It blends the spaces with how many neighbours two entities share, so well-attested entities come
        before those whose vectors rest on little. Titles that are probably one page are listed once.

        Args:
            name: The entity, as for `nearest`.
            k: How many entities to find, from 1 to 10,000.

        Returns:
            The entities, most related first. The score lies between 0 and 1, on one scale for the graph.

        Raises:
            UsageError: `k` is out of range.
            UnknownNameError: No entity has this name. The error suggests similar names.
            AmbiguousNameError: Several entities have this name. The error lists them.
            NoVectorError: A vector index is not ready.

        Example:
            >>> [entity.title for entity in graph.related("Microsoft") if entity.score > 0.3]
        """
        check_k(k)
        return related.to_name(self._spaces(), name, k)

    def search(self, text: str, k: int = 10) -> list[Neighbour]:
        """Finds the entities that a text describes, or names.

        Args:
            text: A few words or a sentence, of up to 2,000 characters.
            k: The most entities to return, from 1 to 10,000.

        Returns:
            The entities, likeliest first, each with the probability that it is the one described. The list
            is empty if the graph knows none of the words.

        Raises:
            UsageError: The text has no word or is too long, or `k` is out of range.
            NoVectorError: A vector index is not ready.

        Example:
            >>> graph.search("open source relational database", k=5)
        """
        check_k(k)
        search.check(text)
        return search.search(self._spaces(), text, k)

    def similarity(self, a: str, b: str, space: str = DEFAULT_SPACE, *, infer: bool = True) -> Similarity:
        """Says how near two entities are, and what they have in common.

        Args:
            a: One entity, as for `nearest`.
            b: The other entity.
            space: Which vectors to compare, as for `nearest`.
            infer: Whether an entity without a vector gets one that is inferred from the graph.

        Returns:
            The score that `nearest` would give, and the neighbours and facts that the two share.

        Raises:
            UsageError: The space is unknown.
            UnknownNameError: No entity has one of the names. The error suggests similar names.
            AmbiguousNameError: Several entities have one of the names. The error lists them.
            NoVectorError: The space is not trained, or an entity has no vector and none can be inferred.

        Example:
            >>> graph.similarity("Microsoft", "Alan Turing").score
        """
        spaces = self._spaces()
        return pairs.compare(spaces, a, b, spaces.chosen(space, registry.searchable_spaces()), infer)

    def vectors(self, *names: Names, space: str = DEFAULT_SPACE, infer: bool = True) -> Array:
        """Returns the vectors of some entities. For all of a space, use `export` or `to_gensim`.

        Args:
            *names: The entities, each as for `nearest`, or lists of them.
            space: Which vectors to take, as for `nearest`.
            infer: Whether an entity without a vector gets one that is inferred from the graph.

        Returns:
            A NumPy array of float32, with a row for each name in turn.

        Raises:
            UsageError: The space is unknown, or no name is given.
            UnknownNameError: No entity has one of the names. The error suggests similar names.
            AmbiguousNameError: Several entities have one of the names. The error lists them.
            NoVectorError: The space is not trained, or an entity has no vector and none can be inferred.

        Example:
            >>> graph.vectors("Microsoft", "Alan Turing").shape
        """
        return np.stack([term.vector for term in self._terms(as_names(*names), space, infer)])

    def similar(self, k: int = 10, space: str = DEFAULT_SPACE, *, drop: bool = False) -> SimilarEdges:
        """Writes `(:Entity)-[:SIMILAR_TO {score, space}]->(:Entity)` from each entity to its nearest.

        From then on, each `train`, `refresh` and `rollback` keeps the edges of this space up to date.

        Args:
            k: How many edges each entity with a vector gets, from 1 to 100.
            space: Which vectors to compare: "links", "text" or "facts". The default is as for `nearest`.
            drop: Whether to delete the edges of this space instead, and stop keeping them.

        Returns:
            How many edges of this space the graph now holds.

        Raises:
            UsageError: The space is unknown, or `k` is out of range.
            NoVectorError: The space is not trained.
            BusyError: Another job holds the graph's lock.
            DiskFullError: The edges would fill the server's disk.

        Example:
            >>> graph.similar(k=10).edges
        """
        from sensegraph.training import promotion

        knn_graph.check_k(k)
        with lease.hold(self._loaded(), "similar", "") as held:
            promotion.finish(held.database, self._cache)
            spaces = TrainedSpaces(held.database, self._array_cache)
            chosen = spaces.chosen(space, registry.entity_spaces())
            if not drop:
                spaces.check(chosen)
            return knn_graph.write(spaces, chosen, 0 if drop else k)

    def _terms(self, names: list[str], space: str, infer: bool) -> list[terms.Term]:
        if not names:
            raise UsageError("Name one or more entities.")
        spaces = self._spaces()
        return terms.reported(spaces, names, spaces.chosen(space, registry.searchable_spaces()), infer)


def _is_vector(given: Any) -> bool:
    """Tells an array, a tensor or a list of numbers from a name or a list of names."""
    if isinstance(given, list | tuple):
        return bool(given) and isinstance(given[0], Real)
    return hasattr(given, "shape") and np.asarray(given).dtype.kind in "fiu"


def _read_names(path: FilePath) -> list[tuple[int, str]]:
    from sensegraph.loaders.files import InputFile
    from sensegraph.loaders.title_list import read_names

    lines = read_names(file := InputFile(as_paths(path)[0]))
    for warning in file.warnings:
        log.warning("%s", warning)
    if not lines:
        raise InputError(f"{file.path} holds no name. Write one on each line.")
    return lines
