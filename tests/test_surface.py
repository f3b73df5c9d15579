"""What users' programs rely on. `stored/surface.txt` only ever gains lines."""

import inspect
from dataclasses import fields, is_dataclass
from pathlib import Path

import click

import sensegraph
from sensegraph.cli import main
from tests import samples

PINNED = (Path(__file__).parent / "stored/surface.txt").read_text().splitlines()


def pinned(kind):
    return {line for line in PINNED if line.startswith(f"{kind} ")}


def python_surface():
    methods = inspect.getmembers(sensegraph.Graph, inspect.isfunction)
    public = {f"Graph.{name}": method for name, method in methods if not name.startswith("_")}
    for name, function in {"connect": sensegraph.connect, **public}.items():
        for place, each in enumerate(inspect.signature(function).parameters.values()):
            how = place if each.kind == each.POSITIONAL_OR_KEYWORD else each.kind.name.lower()
            yield f"python {name} {how} {each.replace(annotation=each.empty)}"
    for name in sensegraph.__all__:
        value = getattr(sensegraph, name)
        yield f"python {name}"
        if is_dataclass(value):
            yield from (f"python {name}.{each.name}" for each in fields(value))
        elif inspect.isclass(value) and issubclass(value, Exception):
            yield from (f"python {name} is a {base.__name__}" for base in value.__mro__[1:-3])


def command_surface():
    for name, command in main.commands.items():
        for each in command.params:
            for spelling in (*each.opts, *each.secondary_opts):
                yield f"command {name} {spelling}"
            if isinstance(each.type, click.Choice):
                yield from (f"command {name} {each.opts[0]} {choice}" for choice in each.type.choices)


def graph_surface(graph):
    rows = graph.query(
        """MATCH (n) WHERE NOT n:SensegraphTests|SensegraphJob|SensegraphChecksums|Own
        UNWIND labels(n) AS label UNWIND keys(n) AS key RETURN label + "." + key AS name
        UNION MATCH (a)-[edge]->(b) UNWIND labels(a) AS label
        RETURN label + " " + type(edge) + " " + labels(b)[0] AS name
        UNION MATCH ()-[edge]->() UNWIND keys(edge) AS key RETURN type(edge) + "." + key AS name"""
    )
    rows += graph.query("SHOW INDEXES YIELD name, type WHERE type IN ['VECTOR', 'FULLTEXT'] RETURN name")
    private = {"SensegraphVectors.selection", "SensegraphVectors.address"}
    return (f"graph {row['name']}" for row in rows if row["name"] not in private)


def test_the_python_api_is_as_pinned():
    """An argument that was required may have gained a default since."""
    offered = set(python_surface())
    made_optional = {line.partition("=")[0] for line in offered} & pinned("python")
    assert offered | made_optional == pinned("python")


def test_the_commands_are_as_pinned():
    assert set(command_surface()) == pinned("command")


def test_the_labels_properties_and_indexes_are_as_pinned(graph, tmp_path, write):
    samples.load_topics(graph, tmp_path)
    graph.load("sentences", write("sentences", samples.topical_sentences()))
    pages = samples.article("Metals", "[[Metal 1]]", kind="list") + samples.article("Metal 1", "It loses.")
    graph.load("wikipedia", write("others", pages))
    graph.load("links", write("to-itself", "Quicksilver\tMetal 0\n"))
    graph.load("triples", write("blank.nt", "_:a <http://example.org/r> <http://example.org/b> .\n"))
    graph.query("CREATE (:Own {id: 'SKU-1', name: 'Blue Widget'})")
    graph.load("graph", write_to="vector")
    graph.load("aliases", [("SKU-1", "Bluey")])
    graph.load("documents", [{"text": "A Blue Widget."}])
    graph.train(dim=8, epochs=1)
    graph.similar(1)
    graph.predict(write=True, min_score=0)
    assert set(graph_surface(graph)) == pinned("graph")
