"""The methods of `Graph` that look up senses and paths, and that run Cypher."""

from typing import Any

from sensegraph.api.base import GraphBase
from sensegraph.core.records import HUB
from sensegraph.graph import paths, raw_query
from sensegraph.graph.senses import senses
from sensegraph.results import Browsing, RelationPath, Sense


class QueryMethods(GraphBase):
    def senses(self, phrase: str) -> list[Sense]:
        """Lists the entities that a phrase can mean, going by where anchors with that text lead.

        Args:
            phrase: The text of an anchor, in any letter case.

        Returns:
            The entities, most used first, each with its number of anchors and its share of them.

        Raises:
            UsageError: The phrase is empty or too long.
            UnknownNameError: No anchor has this text. The error suggests similar phrases.

        Example:
            >>> [(sense.title, sense.prior) for sense in graph.senses("mercury")]
        """
        return senses(self._loaded(), phrase)

    def browse(self, phrase: str | None = None, open: bool = True) -> Browsing:
        """Opens Neo4j Browser with sensegraph's style and a guide of ready queries.

        Args:
            phrase: The phrase whose senses the guide starts with. By default, an ambiguous one is chosen.
            open: Whether to open a web browser. If false, the address is only returned.

        Returns:
            Browser's address, how to get the password and, for your own server, the commands that load the
            guide.

        Raises:
            UnknownNameError: No anchor has this text.

        Example:
            >>> graph.browse("mercury", open=False).url
        """
        from sensegraph.graph.browser import launcher

        space = str(self._spaces().chosen(None, {}).name)
        folder = self._server.folder if self.managed else None
        ready = launcher.prepare(self._loaded(), phrase, space, self.home, folder)
        if self.managed:
            self._server.start()  # A connection waits only for Bolt, which answers before HTTP does.
        if open:
            launcher.show(ready.url)
        return ready

    def paths(
        self, a: str, b: str, k: int = 10, max_facts: int = HUB, *, links: bool | None = None
    ) -> list[RelationPath]:
        """Finds the shortest chains of up to four facts, or links, between two entities.

        Args:
            a: The entity to start from, by id, Freebase mid, title, redirect or name.
            b: The entity to end at.
            k: The most paths to return.
            max_facts: No path passes through an entity with more facts than this, since such a hub joins
                nearly any two entities.
            links: Whether paths may follow links too. Then only the shortest are returned, and hubs come last
                instead of being skipped. By default, they may if one of the two entities has no facts.

        Returns:
            The paths, shortest first. The list is empty if there is none.

        Raises:
            UsageError: Both names mean one entity, or a number is out of range.
            UnknownNameError: No entity has this name. The error suggests similar names.
            AmbiguousNameError: Several entities have this name. The error lists them.

        Example:
            >>> [path.relations for path in graph.paths("Alan Turing", "London")]
        """
        return paths.between(self._loaded(), a, b, k, max_facts, links)

    def query(self, cypher: str, /, *, read_only: Any = False, **parameters: Any) -> list[dict[str, Any]]:
        """Runs Cypher, or one of the queries that ship with sensegraph.

        Args:
            cypher: The text of a query, or the name of a shipped query such as "senses" or "search".
            read_only: Whether Neo4j is to refuse the query if it writes. If the query has a parameter
                `$read_only` of its own, this is that parameter's value instead, and guards nothing.
            **parameters: The values of the query's parameters. A shipped query has defaults for them.

        Returns:
            One dictionary for each row, keyed by column.

        Raises:
            UsageError: There is no shipped query of this name, or Neo4j cannot take a parameter.
            QueryError: Neo4j refused the query.
            ServerError: The connection was lost during a query that writes, which may have taken effect.

        Example:
            >>> graph.query("MATCH (e:Entity {title: $title}) RETURN e.embedding", title="Microsoft")
        """
        if raw_query.uses_parameter(cypher, "read_only"):
            parameters["read_only"], read_only = read_only, False
        return raw_query.query(self._database(), cypher, parameters, bool(read_only))
