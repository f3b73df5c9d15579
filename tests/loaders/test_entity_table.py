import csv
import io
import json

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensegraph import InputError, UsageError
from sensegraph.core.records import Label, Name, Triple
from sensegraph.loaders import rows
from sensegraph.loaders.tables.entity_table import EntityTable, TableOptions
from tests import company

CLEAN = "sku,name,brand,colour\nA-1,Tide Pump,Acme,red\nA-2,Storm Pump,,blue\n"
RECORDS = [
    *(Name("A-1", "Tide Pump"), Triple("A-1", "brand", "Acme"), Triple("A-1", "colour", "red")),
    *(Name("A-2", "Storm Pump"), Triple("A-2", "colour", "blue")),
]
OBJECTS = list(csv.DictReader(io.StringIO(CLEAN)))


def table(given, key="sku", **options):
    [file] = rows.inputs([given])
    return EntityTable(file, TableOptions(key, **options))


def read(given, **options):
    return list(table(given, **options).records())


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.replace(",", each) for each in "\t;|"),
        CLEAN.replace("sku,name,brand,colour", "SKU, Name, Brand, COLOUR"),
        "Products, 2026\n\n" + CLEAN.replace("\nA-2", "\n,,,\n\nA-2").replace("\n", "\r\n"),
        "sku\n# exported\n" + CLEAN,
        CLEAN.replace("\nA-2", "\nsku,name,brand,colour\nA-2"),
        CLEAN.replace(",,", ",N/A,"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        pandas.read_csv(io.StringIO(CLEAN)).to_csv(),
        pandas.read_csv(io.StringIO(CLEAN)).to_parquet(),
        json.dumps(OBJECTS, indent=2),
        "".join(json.dumps({k: v for k, v in each.items() if v}) + "\n" for each in OBJECTS),
    ],
    ids=lambda content: repr(content[:20]),
)
def test_a_table_gives_the_same_facts_however_it_was_saved(write, content):
    assert read(write("products", content)) == RECORDS


def test_a_programs_rows_give_them_too():
    frame = pandas.read_csv(io.StringIO(CLEAN))
    for each in (frame, frame.set_index("sku"), OBJECTS, csv.reader(io.StringIO(CLEAN))):
        assert read(each) == RECORDS


def test_columns_and_name_choose_what_is_read(write):
    found = read(write("products", CLEAN), name="Colour", columns=["name"], labels=["Product"])
    assert found[:3] == [Label("A-1", "Product"), Name("A-1", "red"), Triple("A-1", "name", "Tide Pump")]


def test_numbers_that_may_be_taken_for_keys_are_warned_of_and_prefixes_keep_them_apart(write):
    path = write("orders", "id,customer,items\n1,2.0,1\n")
    plain = table(path, "id")
    assert list(plain.records()) == [Triple("1", "customer", "2"), Triple("1", "items", "1")]
    assert "values of customer, items" in plain.warnings[0]
    apart = table(path, "id", columns=["customer=Customer", "items"], labels=["Order"], prefix=True)
    assert list(apart.records())[1:] == [
        *(Name("Order:1", "1"), Triple("Order:1", "customer", "Customer:2"), Triple("Order:1", "items", "1"))
    ]
    assert apart.warnings == []


def test_a_row_that_may_hold_sums_is_warned_of(write):
    found = table(write("products", CLEAN + "Total,,,2\n"))
    assert len(list(found.records())) == len(RECORDS) + 1
    assert 'line 4: The row "Total"' in found.warnings[0]


def test_a_list_gives_a_fact_for_each_item_and_what_cannot_be_an_entity_is_counted():
    found = table([{"sku": 7, "tags": ["a", "b"], "size": {"cm": 3}, "about": "x" * 1001, "gone": None}])
    assert list(found.records()) == [Triple("7", "tags", "a"), Triple("7", "tags", "b")]
    assert found.left_out == {"nested values": 1, "cells of over 1,000 characters": 1, "empty cells": 1}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLEAN, {"key": "id"}, 'no column "id". It has sku, name, brand, colour. Name the column with --key'),
        ("Title\n" + CLEAN.replace(",", ";"), {"key": "id"}, "It has sku, name, brand, colour"),
        (CLEAN, {"columns": ["size"]}, 'no column "size"'),
        (CLEAN, {"name": "label"}, 'no column "label"'),
        (CLEAN + ",Nameless,Acme,red\n", {}, "line 4: the key is empty"),
        (CLEAN + "A-3,Pump, large,Acme,red\n", {}, "line 4: expected 4 columns .* found 5"),
        ('{"sku": "A", "a": 1}\n{"sku": \n', {}, "line 2: not JSON"),
        ('Products\n{"sku": "A", "a": 1}\n', {}, "line 1: not JSON"),
    ],
)
def test_a_fault_is_named(write, content, options, message):
    with pytest.raises(InputError, match=message):
        read(write("products", content), **options)


cells = st.text("ab ,;|\"'é#", min_size=1, max_size=6).map(lambda text: f"x{' '.join(text.split())}y")


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;|\t"))
def test_whatever_a_spreadsheet_writes_is_read_back(tmp_path_factory, pairs, separator):
    with (path := tmp_path_factory.mktemp("table") / "table").open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("sku", "brand"), *pairs])
    assert read(path) == [Triple(key, "brand", value) for key, value in pairs]


def test_the_command_loads_and_replaces_a_table(graph, run, write):
    assert (
        run("load", "table", write("products", CLEAN), "--key", "sku", "--labels", "Product").exit_code == 0
    )
    assert company.facts(graph) == ["A-1 brand Acme", "A-1 colour red", "A-2 colour blue"]
    report = graph.load("table", write("products", "sku,colour\nA-1,red\n"), key="sku", replace=True)
    assert report.removed == 2 + 2 + 2  # Facts, names and labels.
    assert graph.query("MATCH (e:Entity) RETURN e.name AS name ORDER BY name") == [
        {"name": "A-1"},
        {"name": "red"},
    ]
    with pytest.raises(UsageError, match="needs --key"):
        graph.load("table", write("products", CLEAN))


@pytest.mark.parametrize(
    "content",
    [CLEAN, "sku,brand,category\nA-1,Acme,pump\n", "id,name,city\n1,Ada,Oslo\n", json.dumps(OBJECTS)],
)
def test_load_triples_points_to_load_table(graph, write, content):
    with pytest.raises(InputError, match="load table FILE --key"):
        graph.load("triples", write("products", content))
