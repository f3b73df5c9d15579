"""The methods of `Graph` that hand the vectors or the graph to other tools."""

from typing import Any

from sensegraph.api.arguments import FilePath, as_paths
from sensegraph.api.base import GraphBase
from sensegraph.core import extras
from sensegraph.core.spaces import Space
from sensegraph.embeddings import registry
from sensegraph.embeddings.registry import DEFAULT_SPACE
from sensegraph.errors import UsageError
from sensegraph.export import adapters
from sensegraph.export.files import export_space, output_paths
from sensegraph.results import Export


class ExportMethods(GraphBase):
    def export(self, file: FilePath, space: str = DEFAULT_SPACE, overwrite: bool = False) -> Export:
        """Writes the vectors of a space to a file that other tools read.

        Args:
            file: Where to write. Its ending chooses the format: .txt or .bin (word2vec), .parquet,
                .safetensors, .npy, or .tsv (the embedding projector). The last three put the keys in a second
                file.
            space: Which vectors to take: "links", "text" (words and senses together), "words", "facts" or
                "relations". By default it is "links" or, if that has no vectors, the space that has.
            overwrite: Whether to replace files that exist.

        Returns:
            The paths of the files, the number of vectors and their dimension.

        Raises:
            UsageError: The space or the file's ending is unknown.
            InputError: A file exists, or its folder does not.
            WriteError: A file cannot be written whole. No file was replaced.
            NoVectorError: The space has not been trained.
            ResizingError: Vectors of another dimension are being written.

        Example:
            >>> graph.export("entities.txt", space="links")
        """
        registry.space(space)
        paths = output_paths(as_paths(file)[0], overwrite)
        return export_space(self._loaded(), self._exported(space), paths)

    def to_gensim(self, space: str = DEFAULT_SPACE) -> Any:
        """Reads the vectors of a space into gensim.

        Args:
            space: Which vectors to take: "links", "text" (words and senses together), "words", "facts" or
                "relations". By default it is "links" or, if that has no vectors, the space that has.

        Returns:
            A gensim `KeyedVectors`, with the keys that `export` writes.

        Raises:
            UsageError: The space is unknown.
            NoVectorError: The space has not been trained.
            ResizingError: Vectors of another dimension are being written.

        Example:
            >>> graph.to_gensim().most_similar("ENTITY/Microsoft")
        """
        registry.space(space)
        return adapters.keyed_vectors(self._loaded(), self._exported(space))

    def to_networkx(self, name: str | None = None, *, phrase: str | None = None) -> Any:
        """Reads a small part of the graph into NetworkX. Give either a name or a phrase.

        Args:
            name: An entity, to get its links and facts.
            phrase: A phrase, to get its senses.

        Returns:
            A NetworkX `MultiDiGraph`.

        Raises:
            UsageError: Both arguments were given, or neither.
            UnknownNameError: There is no such entity or phrase.
            AmbiguousNameError: Several entities have this name.

        Example:
            >>> graph.to_networkx("Microsoft").number_of_edges()
        """
        if name is not None and phrase is None:
            return adapters.neighbourhood(self._loaded(), name)
        if phrase is not None and name is None:
            return adapters.sense_graph(self._loaded(), phrase)
        raise UsageError("Give either an entity's name or a phrase.")

    def to_py2neo(self) -> Any:
        """Connects py2neo to the same database.

        Returns:
            A py2neo `Graph`.

        Raises:
            UsageError: py2neo is not installed. It comes with the extra of that name.

        Example:
            >>> graph.to_py2neo().nodes.match("Entity", title="Microsoft").first()
        """
        return adapters.py2neo_graph(self._database().credentials)

    def to_graphrag(self, space: str = DEFAULT_SPACE) -> Any:
        """Makes an embedder, with which neo4j-graphrag's retrievers search the vector index of a space.

        Args:
            space: Which vectors to search, as for `nearest`.

        Returns:
            A neo4j-graphrag `Embedder`. Its `index_name` is the index to give the retriever.

        Raises:
            UsageError: The space is unknown, or the extra `graphrag` is not installed.
            NoVectorError: The space has not been trained, or has no index.

        Example:
            >>> embedder = graph.to_graphrag()
            >>> VectorRetriever(driver, embedder.index_name, embedder).search(query_text="a planet")
        """
        with extras.needing("graphrag"):
            from sensegraph.export.graphrag_embedder import SpaceEmbedder

        return SpaceEmbedder(self._spaces, self._spaces().chosen(space, registry.searchable_spaces()))

    def _exported(self, space: str) -> Space:
        return self._spaces().chosen(space, registry.spaces())
