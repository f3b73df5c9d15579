"""Scores neo4j-graphrag's retrievers, with our embedder, on the cases of `benchmarks.search`.

    python -m benchmarks.graphrag DATA --home DIR          on a graph of all the articles
    python -m benchmarks.graphrag DATA --home DIR --tune   tries values of `search.NAMED_SHARE` on other cases

It prints the share of searches that have the described entity in their top ten.
"""

import argparse
from pathlib import Path

import neo4j
from neo4j_graphrag.retrievers import VectorCypherRetriever

import sensegraph
from benchmarks.hidden_links import articles
from benchmarks.search import Case, cases, is_fitted
from sensegraph.graph.writing.articles import is_held_out
from sensegraph.similarity import search

OWN_ID, SENSES_ID = "RETURN node.id AS id", "MATCH (node)-[:REFERS_TO]->(entity) RETURN entity.id AS id"


def hit_rate(graph: sensegraph.Graph, driver: neo4j.Driver, space: str, chosen: list[Case]) -> float:
    embedder = graph.to_graphrag(space)
    query = SENSES_ID if space == "text" else OWN_ID
    retriever, hits = VectorCypherRetriever(driver, embedder.index_name, query, embedder), 0
    for case in chosen:
        found = retriever.get_search_results(query_text=case.text, top_k=10, effective_search_ratio=10)
        hits += case.id in [each["id"] for each in found.records]
    return round(hits / len(chosen), 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home")
    parser.add_argument("--tune", action="store_true")
    given = parser.parse_args()
    every = articles(given.data / "wikipedia/articles.jsonl.xz")
    held_out = (
        each for each in every if is_held_out(each["title"]) and is_fitted(each["title"]) == given.tune
    )
    with sensegraph.connect(given.home) as graph:
        chosen, login = [case for case in cases(graph, held_out) if case.id], graph.credentials()
        with neo4j.GraphDatabase.driver(login.bolt, auth=(login.username, login.password)) as driver:
            for share in (0, 0.15, 0.3, 0.5, 0.7) if given.tune else [search.NAMED_SHARE]:
                search.NAMED_SHARE = share
                print(share, {space: hit_rate(graph, driver, space, chosen) for space in ("links", "text")})
        if not given.tune:
            hits = sum(case.id in [each.id for each in graph.search(case.text)] for case in chosen)
            print(f"search: {hits / len(chosen):.2f}")
        print(len(chosen), "cases")


if __name__ == "__main__":
    main()
