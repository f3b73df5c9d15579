"""The embedder with which neo4j-graphrag's retrievers search sensegraph's vector indexes."""

import asyncio
from collections.abc import Callable

from neo4j_graphrag.embeddings.base import Embedder

from sensegraph.core.spaces import Space
from sensegraph.errors import NoVectorError
from sensegraph.similarity import search
from sensegraph.similarity.spaces import TrainedSpaces


class SpaceEmbedder(Embedder):
    """Places a text in one space, by the live run's vectors. `Graph.to_graphrag` makes one.

    Attributes:
        index_name: The vector index to give the retriever. The vectors mean nothing in any other.
    """

    def __init__(self, spaces: Callable[[], TrainedSpaces], space: Space) -> None:
        """`spaces` returns the graph's spaces as they are at the time."""
        super().__init__()
        self._spaces, self._space, self.index_name = spaces, space, str(space.index)
        (now := spaces()).check(space)
        if now.index(space).is_scan:
            raise NoVectorError(
                f"A retriever needs the index {space.index}, which a lean run leaves out. "
                f"Run `sensegraph train {space.model} --no-lean`."
            )

    def embed_query(self, text: str) -> list[float]:
        """Returns the vector of a text.

        Args:
            text: A name, a few words or a sentence, of up to 2,000 characters.

        Returns:
            A vector that can be compared with those in the index `index_name`.

        Raises:
            UsageError: The text has no word, or is too long.
            NoVectorError: None of its words has a vector, and it names no entity that has one.

        Example:
            >>> graph.to_graphrag().embed_query("open source relational database")
        """
        search.check(text)
        vector: list[float] = search.Description(self._spaces(), text).vector(self._space).tolist()
        return vector

    async def async_embed_query(self, text: str) -> list[float]:
        """Does what `embed_query` does, without blocking the event loop."""
        return await asyncio.to_thread(self.embed_query, text)
