"""Trains TRANSFER and MPME on a GPU and with the CPU kernels, and compares their time and quality.

    python -m benchmarks.gpu DATA [--models transfer mpme] [--runs '{"device": "cuda"}' '{"workers": 2}']

It needs no database: the trainers are given the files' records. Each run is a JSON object of settings, and
the runs take turns, with another seed in each round. An untimed epoch of each comes first, which compiles the
kernels and starts CUDA. "Fitting" is the time of the epochs, with the copies to and from the device. "In all"
adds the rest of the trainer, which works on the CPU. Each figure is a median, followed by its range.

TRANSFER is trained on FB15k-237's training split. It is scored on the validation split, whose ranks are
filtered by those two splits. MPME is scored on gensim's analogies, and on hidden articles as in `held_out`.
"""

import argparse
import json
import os
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import torch
from gensim.test.utils import datapath

from benchmarks import held_out
from benchmarks.markdown_table import markdown_table
from benchmarks.processes import Stopwatch
from sensegraph.core import keys
from sensegraph.core.records import Facts, Outlinks, Text
from sensegraph.embeddings.mpme import trainer as mpme
from sensegraph.embeddings.mpme.settings import MpmeSettings
from sensegraph.embeddings.spec import Trained
from sensegraph.embeddings.transfer import trainer as transfer
from sensegraph.embeddings.transfer.settings import TransferSettings
from sensegraph.evaluation.analogy import analogy
from sensegraph.evaluation.triples import link_prediction
from sensegraph.graph.writing.articles import is_held_out
from sensegraph.loaders import dispatch, eval_sets
from sensegraph.loaders.files import InputFile
from sensegraph.text.segments import tokenized

FEWEST_TARGETS = 10
"""A hidden article is scored only if it has anchors to this many entities."""
Figures = dict[str, float]
Task = tuple[Callable[[dict[str, Any]], Trained], Callable[[Trained], Figures]]
"""A function that trains a model with the given settings, and one that scores the result."""


def transfer_task(data: Path, most: int | None) -> Task:
    known, valid = (
        list(islice(dispatch.read("triples", InputFile(data / f"freebase/fb15k-237/{split}.txt.gz")), most))
        for split in ("train", "valid")
    )
    facts = [Facts(head, [relation], [tail]) for head, relation, tail in known]
    print(f"{len(known):,} training triples")

    def score(trained: Trained) -> Figures:
        entities, forward, inverse, _ = (table.in_memory() for table in trained.vectors.values())
        asked, others = (
            [
                (entities.rows[head], forward.rows[relation], entities.rows[tail])
                for head, relation, tail in triples
                if head in entities.rows and tail in entities.rows and relation in forward.rows
            ]
            for triples in (valid, known)
        )
        found = link_prediction(entities.values, forward.values, inverse.values, asked, others)
        return {"MRR": found["mrr"], "Hits@10": found["hits@10"]}

    return lambda settings: transfer.train(facts, TransferSettings.of(settings)), score


def read_articles(folder: Path, most: int | None) -> tuple[list[Text], list[Outlinks]]:
    """Returns the articles and their outlinks as the graph would stream them, with redirects followed."""
    redirects = dict(each[:2] for each in dispatch.read("redirects", InputFile(folder / "redirects.tsv")))

    def ids(*titles: str) -> list[str]:
        return [keys.of_title(redirects.get(title, title)) for title in titles]

    texts, outlinks = [], []
    for article in islice(dispatch.read("wikipedia", InputFile(folder / "articles.jsonl.xz")), most):
        starts, ends, targets = ([anchor[at] for anchor in article.anchors] for at in range(3))
        [entity] = ids(article.title)
        texts.append(Text(entity, article.title, article.text, starts, ends, ids(*targets)))
        outlinks.append(Outlinks(entity, sorted(set(ids(*article.outlinks)) - {entity})))
    return texts, outlinks


def mpme_task(data: Path, most: int | None) -> Task:
    texts, outlinks = read_articles(data / "wikipedia", most)
    hidden = {text.entity: text for text in texts if is_held_out(text.title)}
    texts, outlinks = ([each for each in rows if each.entity not in hidden] for rows in (texts, outlinks))
    inlinks = Counter(target for _, targets in outlinks for target in targets)
    cases = {
        entity: found
        for entity, text in hidden.items()
        if inlinks[entity] >= held_out.FEWEST_INLINKS
        and len(found := held_out.saliences(text, inlinks, len(texts))) >= FEWEST_TARGETS
    }
    articles, folder = tokenized(texts), Path(tempfile.gettempdir())
    questions = list(eval_sets.read_analogies(InputFile(Path(datapath("questions-words.txt")))))
    print(f"{len(texts):,} training articles, and {len(cases):,} hidden ones that are scored")

    def score(trained: Trained) -> Figures:
        figures = {}
        for name, place in (("links", "Entity.embedding"), ("text", "Sense.embedding")):
            line = held_out.score(trained.vectors[place].in_memory(), cases)
            figures[f"Link MRR, {name}"] = float(re.findall(r"link MRR (\S+)", line)[0])
        words = trained.vectors["Word.embedding"].in_memory()
        return figures | {"Analogies": analogy(words, questions)["accuracy"]}

    return lambda settings: mpme.train(articles, outlinks, folder, MpmeSettings.of(settings)), score


def summary(values: list[float], digits: int) -> str:
    """Returns the median of the values and, if there are several, their range."""
    spread = f" ({min(values):.{digits}f}–{max(values):.{digits}f})" if len(values) > 1 else ""
    return f"{median(values):.{digits}f}{spread}"


def compare(task: Task, runs: list[str], rounds: int) -> str:
    """Returns a table with a row for each run."""
    train, score = task
    for run in runs:
        train(json.loads(run) | {"epochs": 1})
    found: dict[str, dict[str, list[float]]] = {run: defaultdict(list) for run in runs}
    for seed in range(rounds):
        for run in runs:
            with Stopwatch() as watch:
                trained = train(json.loads(run) | {"seed": seed})
            seconds = {"Fitting, s": trained.metrics["fit_seconds"], "In all, s": watch.seconds}
            for name, value in (seconds | score(trained)).items():
                found[run][name].append(value)
    rows = [
        [f"`{run}`", *(summary(values, 1 if name in seconds else 3) for name, values in figures.items())]
        for run, figures in found.items()
    ]
    return markdown_table(["Settings", *found[runs[0]]], rows)


TASKS = {"transfer": transfer_task, "mpme": mpme_task}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--runs", nargs="+", default=['{"device": "cuda"}', '{"device": "cpu"}'])
    parser.add_argument("--rounds", type=int, choices=range(1, 11), default=3)
    parser.add_argument("--most", type=int, help="read only this many triples and articles")
    arguments = parser.parse_args()
    card = torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU"
    print(f"{card}, {os.cpu_count()} cores, PyTorch {torch.__version__}")
    for model in arguments.models:
        task = TASKS[model](arguments.data, arguments.most)
        print(compare(task, arguments.runs, arguments.rounds), flush=True)


if __name__ == "__main__":
    main()
