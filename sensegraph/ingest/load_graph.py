"""Runs `load graph`: reads a user's own Neo4j graph, and notes where its nodes are to get their vectors."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from typing import Any

from sensegraph.core.progress import log
from sensegraph.embeddings import registry
from sensegraph.errors import BusyError, UsageError
from sensegraph.graph import lease, runs
from sensegraph.graph.database import Database
from sensegraph.graph.native import connection, requests
from sensegraph.graph.native.reader import NativeGraph, Selection
from sensegraph.graph.native.requests import Request
from sensegraph.ingest.inputs import OnBadLine, Options, listed
from sensegraph.ingest.native_graph import NativeInput
from sensegraph.ingest.provenance import checked_source
from sensegraph.loaders.record_input import NamedOrigin, RecordInput
from sensegraph.results import Credentials
from sensegraph.similarity import own_nodes

SOURCE = "graph"
"""The source of what is read from sensegraph's own database. Another database's is its address."""


class GraphLoad:
    """The part of one `load graph` that no other load has. The constructor checks the options."""

    def __init__(
        self, given: Sequence[Any], options: Options, source: str | None, connect: Callable[[], Database]
    ) -> None:
        """`given` holds the other database's URI or login, if there is one. `connect` opens our own."""
        places = [place for each in given for place in (each if isinstance(each, list | tuple) else [each])]
        if len(places) > 1:
            raise UsageError("`load graph` reads one database at a time.")
        if not places and (options.username or options.database):
            raise UsageError("--username and --database go with the address of another database.")
        if options.query is not None and (options.labels or options.types):
            raise UsageError("--query chooses for itself what is read. Leave out --labels and --types.")
        if options.space and options.write_to is None:
            raise UsageError("--space goes with --write-to.")
        self._address = None
        for place in places:
            login = place if isinstance(place, Credentials) else str(place)
            self._address = connection.address(login, options.username, options.database)
        self._connect = connect
        self.source = checked_source(
            (self._address.name if self._address else SOURCE) if source is None else source
        )
        labels, types = listed(options.labels, "label"), listed(options.types, "type")
        keys, names = listed(options.key, "property"), listed(options.name, "property")
        self._selection = Selection(labels, types, options.query, keys, names, options.prefix)
        self._request, self._is_unmet = None, False
        if options.write_to is not None:
            own_nodes.check_property(options.write_to)
            registry.space(space := options.space or own_nodes.DEFAULT_SPACE, registry.entity_spaces())
            self._request = Request(options.write_to, space, self.source, self._address, self._selection)

    def open(self, stack: ExitStack, on_bad_line: OnBadLine) -> list[RecordInput]:
        """Returns the load's input, once the user's graph is known to have what is asked for."""
        address = self._address
        theirs = stack.enter_context(closing(connection.connect(address))) if address else self._connect()
        graph = NativeGraph(theirs, self._selection)
        graph.check()
        if self._request:
            self._is_unmet = own_nodes.check(self._connect(), theirs, self._request)
        origin = NamedOrigin(f"The graph at {address.uri}" if address else "Your graph", self.source)
        return [NativeInput(graph, origin, on_bad_line)]

    def finish(self) -> None:
        """Marks the source's vectors as due on what was loaded, and meets an unmet request if it can."""
        database = self._connect()
        for request in requests.every(database):
            if (request.source, request.address) == (self.source, self._address):
                requests.record(database, request._replace(selection=self._selection, run=None))
        if self._request is None or not self._is_unmet:
            return
        request = self._request
        requests.record(database, request)
        model = registry.space(request.space).model
        if [run.status for run in runs.current(database) if run.model == model] != ["live"]:
            log.info('Your nodes get their vectors in "%s" from the next training', request.property)
            return
        try:
            with lease.hold(database, "load graph", "") as held:
                own_nodes.follow(held.database)
        except BusyError:
            log.info("A job is running. It, or the next one, writes the vectors")
