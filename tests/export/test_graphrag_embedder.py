"""neo4j-graphrag's own retrievers search our indexes with the embedder."""

import asyncio
import sys

import neo4j
import pytest
from neo4j_graphrag.retrievers import (
    HybridCypherRetriever,
    HybridRetriever,
    VectorCypherRetriever,
    VectorRetriever,
)

import sensegraph
from tests import samples
from tests.similarity.conftest import train

pytestmark = pytest.mark.filterwarnings("ignore:The default returned 'id' field:DeprecationWarning")

TITLE = "RETURN node.title AS title"


@pytest.fixture
def trained(prepared):
    return prepared(samples.load_topics, train)


@pytest.fixture(scope="module")
def driver(server):
    login = server.credentials()
    with neo4j.GraphDatabase.driver(login.bolt, auth=(login.username, login.password)) as driver:
        yield driver


def found(retriever, text, k=3):
    records = retriever.get_search_results(query_text=text, top_k=k, effective_search_ratio=10).records
    return [each.get("title") or each["node"]["title"] for each in records]


@pytest.mark.parametrize("topic", samples.TOPICS)
def test_every_retriever_finds_the_entities_that_words_describe(trained, driver, topic):
    embedder = trained.to_graphrag()
    index = embedder.index_name
    assert index == "entity_embedding"
    for retriever in (
        VectorRetriever(driver, index, embedder, return_properties=["title"]),
        VectorCypherRetriever(driver, index, TITLE, embedder),
        HybridRetriever(driver, index, "entity_search", embedder),
        HybridCypherRetriever(driver, index, "entity_search", TITLE, embedder),
    ):
        assert [each.split()[0] for each in found(retriever, samples.TOPICS[topic])] == [topic] * 3


@pytest.mark.parametrize("space", ["links", "text", "facts"])
def test_in_each_space_a_name_finds_its_entity_and_words_find_their_topic(trained, driver, space):
    embedder = trained.to_graphrag(space)
    query = f"MATCH (node)-[:REFERS_TO]->(entity) WITH entity AS node {TITLE}" if space == "text" else TITLE
    retriever = VectorCypherRetriever(driver, embedder.index_name, query, embedder)
    assert found(retriever, "Venus", 1) == ["Planet 1"]
    assert found(retriever, "ore from the furnace", 1)[0].startswith("Metal")


def test_among_words_a_word_finds_itself(trained, driver):
    embedder = trained.to_graphrag("words")
    retriever = VectorCypherRetriever(driver, embedder.index_name, "RETURN node.text AS title", embedder)
    assert found(retriever, "furnace", 1) == ["furnace"]


def test_without_articles_a_text_lies_with_the_entities_that_it_names(prepared, driver):
    graph = prepared(samples.load_topics)
    graph.train("transfer", dim=16, epochs=30, workers=1)
    embedder = graph.to_graphrag()
    assert embedder.index_name == "entity_fact_embedding"
    retriever = VectorRetriever(driver, embedder.index_name, embedder)
    assert found(retriever, "tell me about Venus", 1) == ["Planet 1"]
    assert found(retriever, "some river", 1)[0].startswith("River")  # Only a part of their names.
    with pytest.raises(sensegraph.NoVectorError, match="sensegraph train mpme"):
        graph.to_graphrag("links")


def test_the_asynchronous_call_gives_the_same_vector(trained):
    embedder = trained.to_graphrag()
    assert asyncio.run(embedder.async_embed_query("comet")) == embedder.embed_query("comet")


@pytest.mark.parametrize(("text", "error"), [("zzyzx", "NoVectorError"), ("?!", "UsageError")])
def test_a_text_that_has_no_place_is_refused(trained, text, error):
    with pytest.raises(getattr(sensegraph, error), match=r"[Nn]o word"):
        trained.to_graphrag().embed_query(text)


def test_a_lean_run_is_refused_since_it_has_no_index(prepared):
    graph = prepared(samples.load_topics)
    graph.train("transfer", dim=4, epochs=1, lean=True)
    with pytest.raises(sensegraph.NoVectorError, match="lean run"):
        graph.to_graphrag()


def test_a_missing_extra_is_named(server, monkeypatch):
    monkeypatch.delitem(sys.modules, "sensegraph.export.graphrag_embedder", raising=False)
    monkeypatch.setitem(sys.modules, "neo4j_graphrag.embeddings.base", None)
    with pytest.raises(sensegraph.UsageError, match=r"sensegraph\[graphrag\]"):
        server.to_graphrag()
