import pytest

from sensegraph import QueryError
from sensegraph.graph import schema


def test_completing_the_schema_builds_what_is_missing_or_has_failed(graph):
    def indexes():
        return graph.query("SHOW INDEXES YIELD name, state, owningConstraint RETURN * ORDER BY name")

    schema.create(database := graph._database())
    whole = indexes()
    graph.query("DROP INDEX outranked_title")
    graph.query("DROP CONSTRAINT word_text")
    graph.query("CREATE (:OutrankedPage {title: $title})", title="too long for an index " * 1000)
    try:
        with pytest.raises(QueryError, match="failed state"):
            schema.complete(database)
    finally:
        graph.query("MATCH (page:OutrankedPage) DELETE page")
        schema.complete(database)
    assert indexes() == whole
