"""Searches for entities by the first sentence of their articles, with their own names taken out.

    python -m benchmarks.search DATA --home DIR          on a graph of all the articles
    python -m benchmarks.search DATA --home DIR --fit    on one that `hidden_links --articles` has built

It scores half of the articles that training holds out, and those of articles-test, which the graph lacks.
Each is scored as `search` finds it, and again with that sentence hidden from its article. --fit prints the
weights. They are fitted on the other half, on the articles that the graph lacks, on short descriptions and on
names.
"""

import argparse
import random
import re
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

import sensegraph
from benchmarks.hidden_links import articles, is_for_fitting, is_hidden_article
from sensegraph.core import keys
from sensegraph.core.vectors import Array
from sensegraph.graph import lookup
from sensegraph.graph.writing.articles import is_held_out
from sensegraph.similarity import search
from sensegraph.text import tokenizer

FULL_TEXT = """CALL db.index.fulltext.queryNodes('entity_search', $words, {limit: 50}) YIELD node
WHERE node.kind IS NULL RETURN node.id AS id LIMIT 10"""
SENTENCE = re.compile(r".{30,600}?(?<!\b[A-Z])[.!?](?=\s+[A-Z]|\s*$)")
DESCRIPTION = re.compile(r"\b(?:is|was) (?:an?|the) ((?:\S+ ){2,5}\S+)")
NAMES_FITTED = 150


class Case(NamedTuple):
    id: str | None
    """The entity that is described, or None if the graph lacks it."""
    text: str
    sentence: str
    """The sentence as its article has it."""


def cases(graph: sensegraph.Graph, chosen: Iterable[dict[str, Any]]) -> list[Case]:
    """Takes the title's words out of each first sentence. Lists and disambiguation pages are skipped."""
    found = []
    for article in chosen:
        title, sentence = article["title"], SENTENCE.search(article["text"][:2000])
        if (
            sentence
            and not re.match(r"Lists? of|.*\(disambiguation\)", title)
            and "refer to" not in sentence[0]
        ):
            name = "|".join(map(re.escape, tokenizer.words(keys.unqualified(title))))
            text = " ".join(re.sub(rf"\b(?:{name})\b", " ", sentence[0], flags=re.I).split())
            [entities] = lookup.candidates(graph._loaded(), [keys.of_title(title)])
            if len(tokenizer.words(text)) > 2:
                found.append(Case(entities[0].id if entities else None, text, sentence[0]))
    return found


def features(graph: sensegraph.Graph, case: Case) -> tuple[list[str], Array]:
    """Returns the candidates and their features, with the case's sentence hidden from its own article."""
    description = search.Description(graph._spaces(), case.text)
    found = [
        each._replace(lead=each.lead.replace(case.sentence, "")) if each.lead else each
        for each in description.candidates(10 + search.FROM_EACH_SOURCE)
    ]
    table = np.array([description.features(each) for each in found], float)
    return [each.entity.id for each in found], table.reshape(len(found), len(search.WEIGHTS))


def names(graph: sensegraph.Graph) -> list[Case]:
    """Returns titles of entities, whole or without their first word, since people search for those too."""
    rows = graph.query(
        "MATCH (e:Entity) WHERE e.title IS NOT NULL AND e.kind IS NULL "
        "AND COUNT { ()-[:LINKS_TO]->(e) } >= 5 RETURN e.id AS id, e.title AS title ORDER BY id"
    )
    chosen = random.Random(0).sample(rows, 2 * NAMES_FITTED)
    texts = (
        row["title"].split(" ", n % 2)[-1].replace("(", "").replace(")", "") for n, row in enumerate(chosen)
    )
    return [Case(row["id"], text.lower(), "") for row, text in zip(chosen, texts, strict=True)]


def short_descriptions(graph: sensegraph.Graph, chosen: list[dict[str, Any]]) -> list[Case]:
    """Returns the few words after "is a" in some first sentences. These stay in their articles."""
    found = [(case.id, DESCRIPTION.search(case.text)) for case in cases(graph, chosen[::10])]
    return [Case(id, words[1], "") for id, words in found if words]


def is_fitted(title: str) -> bool:
    return is_hidden_article(title) or (is_held_out(title) and is_for_fitting(title))


def fit(graph: sensegraph.Graph, folder: Path) -> None:
    every = list(articles(folder / "articles.jsonl.xz"))
    chosen = cases(graph, (each for each in every if is_fitted(each["title"])))
    trained = [
        each for each in every if not is_hidden_article(each["title"]) and not is_held_out(each["title"])
    ]
    chosen += short_descriptions(graph, trained)
    tables = []
    for case in (each for each in [*chosen, *names(graph)] if each.id):
        ids, table = features(graph, case)
        tables += [(table, ids.index(case.id))] if case.id in ids else []

    def loss(weights: Array) -> tuple[float, Array]:
        total, gradient = 0.01 * weights @ weights, 0.02 * weights
        for table, right in tables:
            logs = log_softmax(table @ weights)
            total, gradient = total - logs[right], gradient + np.exp(logs) @ table - table[right]
        return total, gradient

    weights = minimize(loss, np.zeros(len(search.WEIGHTS)), jac=True, method="L-BFGS-B").x
    print(len(tables), "cases:", search.Features(*weights.round(2).tolist()))


def report(graph: sensegraph.Graph, folder: Path) -> None:
    held_out = (each for each in articles(folder / "articles.jsonl.xz") if is_held_out(each["title"]))
    sets = {
        "held out": cases(graph, (each for each in held_out if not is_fitted(each["title"]))),
        "articles-test": cases(graph, articles(folder / "articles-test.jsonl.xz")),
    }
    for name, chosen in sets.items():
        known, hits, seconds = [case for case in chosen if case.id], np.zeros(3), 0.0
        for case in known:
            started = time.perf_counter()
            found = [each.id for each in graph.search(case.text)]
            seconds += time.perf_counter() - started
            ids, table = features(graph, case)
            hidden = [ids[at] for at in np.argsort(-table @ search.WEIGHTS)[:10]]
            alone = [row["id"] for row in graph.query(FULL_TEXT, words=" ".join(tokenizer.words(case.text)))]
            hits += [case.id in each for each in (found, hidden, alone)]
        shares = dict(
            zip(
                ("search", "sentence hidden", "full text alone"),
                (hits / len(known)).round(3).tolist(),
                strict=True,
            )
        )
        print(
            f"{name}: {len(known)} of {len(chosen)} in the graph, {shares}, {seconds / len(known):.2f} s each"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home")
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    with sensegraph.connect(arguments.home) as graph:
        (fit if arguments.fit else report)(graph, arguments.data / "wikipedia")


if __name__ == "__main__":
    main()
