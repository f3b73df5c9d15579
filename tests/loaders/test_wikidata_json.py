import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sensegraph import InputError
from sensegraph.core.records import Name, Title, Triple
from sensegraph.loaders import files
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.rdf import omissions, wikidata_json


def statement(value, rank="normal"):
    """Returns a statement whose value is an entity if it is a dict, a string if it is one, or unknown."""
    snak = {"snaktype": "somevalue" if value is None else "value"}
    if value is not None:
        kind = "wikibase-entityid" if isinstance(value, dict) else "string"
        snak["datavalue"] = {"value": value, "type": kind}
    return {"mainsnak": snak, "type": "statement", "rank": rank}


def to(id, rank="normal"):
    return statement({"entity-type": "item" if id[0] == "Q" else "property", "id": id}, rank)


def item(id, claims=(), labels=(), sitelinks=(), badges=()):
    return {
        "type": "item" if id[0] == "Q" else "property",
        "id": id,
        "labels": {tag: {"language": tag, "value": text} for tag, text in dict(labels).items()} or [],
        "claims": dict(claims) or [],
        "sitelinks": {
            site: {"site": site, "title": title, "badges": list(badges)}
            for site, title in dict(sitelinks).items()
        },
    }


def dump(*entities):
    return "[\n" + ",\n".join(map(json.dumps, entities)) + "\n]\n"


def read(path, language="en", skip=None):
    file = InputFile(path, skip)
    records = [(type(each), *each) for each in wikidata_json.read_entities(file, language)]
    return records, dict(+file.left_out)


ADA = item("Q1", {"P31": [to("Q5")]}, {"en": "Ada", "de": "Adele"}, {"enwiki": "Ada Lö", "enwikiquote": "A"})
BOB = item("Q2", labels={"mul": "Bob"})
RECORDS = [(Triple, "Q1", "P31", "Q5"), (Name, "Q1", "Ada"), (Title, "Q1", "Ada Lö"), (Name, "Q2", "Bob")]
FORMS = {
    "dump": dump(ADA, BOB),
    "lines": f"{json.dumps(ADA)}\n{json.dumps(BOB)}\n",
    "lines of a dump": f"{json.dumps(ADA)},\r\n{json.dumps(BOB)},\r\n",
    "array on one line": json.dumps([ADA, BOB]),
    "indented array": json.dumps([ADA, BOB], indent=2, sort_keys=True),
    "entity data": json.dumps({"entities": {"Q1": ADA, "Q2": BOB}}),
    "indented entity data": json.dumps({"entities": {"Q1": ADA, "Q2": BOB}, "success": 1}, indent=2),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("sample", [70, 1 << 16])
def test_each_form_gives_the_same_records(write, monkeypatch, form, sample):
    monkeypatch.setattr(files, "SAMPLE_LENGTH", sample * (3 if "indented" in form else 1))
    path = write("entities", FORMS[form])
    assert wikidata_json.is_wikidata(InputFile(path))
    assert read(path) == (RECORDS, {omissions.OTHER_LANGUAGES: 1, omissions.OTHER_PAGES: 1})


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"id": "Q1", "title": "Ada", "text": json.dumps(ADA)}),
        json.dumps([{"title": "Ada", "text": "", "labels": ["a"], "entities": {"Ada": 1}}]),
        "Q1\tP31\tQ5\n",
    ],
)
def test_other_files_are_not_wikidata(write, content):
    assert not wikidata_json.is_wikidata(InputFile(write("other", content)))


def test_the_facts_are_the_items_among_each_propertys_best_statements(write):
    claims = {
        "P1": [to("Q2"), to("Q3", "preferred"), to("Q4", "preferred")],
        "P2": [to("Q5", "deprecated"), to("Q6") | {"qualifiers": {"P1": [{}, {}]}, "references": [{}]}],
        "P3": [to("Q7", "deprecated")],
        "P4": [statement(None, "preferred"), to("Q8")],
        "P5": [statement("Q9"), to("P1"), statement({"entity-type": "item", "numeric-id": 10})],
    }
    records, left_out = read(write("dump", dump(item("Q1", claims), item("P1", {"P1": [to("Q2")]}))))
    assert [each[2:] for each in records] == [("P1", "Q3"), ("P1", "Q4"), ("P2", "Q6"), ("P5", "Q10")]
    assert left_out == {
        omissions.NOT_BEST_RANK: 4,
        omissions.QUALIFIERS: 3,
        omissions.NO_ENTITY_AS_VALUE: 2,
        omissions.LITERALS: 1,
        omissions.NOT_ENTITIES: 1,
    }


@pytest.mark.parametrize("badge", ["Q70893996", "Q70894304"])
def test_a_sitelink_to_a_redirect_gives_no_title(write, badge):
    redirect = item("Q1", sitelinks={"enwiki": "Bonnie"}, badges=[badge])
    featured = item("Q2", sitelinks={"enwiki": "Clyde"}, badges=["Q17437796"])
    assert read(write("dump", dump(redirect, featured))) == (
        [(Title, "Q2", "Clyde")],
        {omissions.REDIRECTS: 1},
    )


@pytest.mark.parametrize(
    ("codes", "tag", "site"),
    [
        ("en EN en_US", "en-gb", "enwiki"),
        ("no nb", "nb", "nowiki"),
        ("simple", "en", "simplewiki"),
        ("be-tarask be-x-old", "be-tarask", "be_x_oldwiki"),
        ("nan zh-min-nan", "nan", "zh_min_nanwiki"),
        ("gsw als", "gsw", "alswiki"),
    ],
)
def test_a_language_finds_both_its_labels_and_its_wikipedia(write, codes, tag, site):
    others = dict.fromkeys(("enwiki", "bewiki", "zhwiki"), "B")
    path = write("dump", dump(item("Q1", labels={tag: "a", "fr": "b"}, sitelinks=others | {site: "A"})))
    for code in codes.split():
        assert read(path, code)[0] == [(Name, "Q1", "a"), (Title, "Q1", "A")]


def test_a_category_in_the_wikis_own_language_gives_no_title(write):
    path = write("dump", dump(item("Q1", sitelinks={"dewiki": "Kategorie:Frau"})))
    assert read(path, "de") == ([], {omissions.OTHER_PAGES: 1})


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"type":"item","id":"Q3",', "this is not JSON"),
        ('{"title":"Ada"},', 'a field "id" is missing'),
        ('{"id":"Q3","claims":{"P1":[1]}},', "wrong type"),
        ('{"id":"Ada"},', "expected an id such as Q42"),
        ('{"a":' * 100_000, "nested too deeply"),
    ],
    ids=range(5),
)
def test_a_bad_line_is_named_or_skipped(write, line, reason):
    path, skipped = write("bad", f"[\n{json.dumps(ADA)},\n{line}\n{json.dumps(BOB)}\n]"), []
    with pytest.raises(InputError, match=f"bad line 3: .*{reason}"):
        read(path)
    assert read(path, skip=skipped.append)[0] == RECORDS and len(skipped) == 1


def test_a_first_line_that_is_cut_short_can_be_skipped(write):
    path, skipped = write("bad", f'[\n{{"type":"item","id":"Q3","lab\n{FORMS["lines"]}]'), []
    assert read(path, skip=skipped.append)[0] == RECORDS and len(skipped) == 1


@pytest.mark.parametrize(("end", "warnings"), [("", 1), ("]\n", 0)])
def test_a_dump_without_its_end_is_read_with_a_warning(write, end, warnings):
    file = InputFile(write("dump", FORMS["dump"].removesuffix("]\n") + end))
    assert len(list(wikidata_json.read_entities(file, "en"))) == len(RECORDS)
    assert ["closing bracket" in each for each in file.warnings] == [True] * warnings


RANKS = st.sampled_from(["preferred", "normal", "deprecated"])
STATEMENTS = st.builds(to, st.sampled_from(["Q2", "P2"]), RANKS) | st.builds(
    statement, st.sampled_from([None, "text"]), RANKS
)


@settings(max_examples=100)
@given(
    st.sampled_from(["Q1", "P1"]),
    st.dictionaries(st.sampled_from(["P1", "P2"]), st.lists(STATEMENTS, max_size=4)),
    st.dictionaries(st.sampled_from(["en", "en-gb", "mul", "de"]), st.sampled_from(["a", " "])),
    st.dictionaries(st.sampled_from(["enwiki", "dewiki"]), st.sampled_from(["A", "Category:A"])),
    st.lists(st.sampled_from(["Q70893996", "Q17437796"])),
)
def test_every_statement_label_and_sitelink_gives_a_record_or_is_counted(
    write, id, claims, labels, sitelinks, badges
):
    sitelinks = sitelinks if id == "Q1" else {}
    records, left_out = read(write("dump", dump(item(id, claims, labels, sitelinks, badges))))
    total = sum(map(len, claims.values())) + len(labels) + len(sitelinks)
    assert len(records) + sum(left_out.values()) == total


def with_one_value_replaced(value, draw):
    if isinstance(value, dict | list) and value and draw(st.integers(0, 5)):
        place = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        changed = value.copy()
        changed[place] = with_one_value_replaced(value[place], draw)
        return changed
    return draw(st.sampled_from([None, 1, True, "", "x", "\ud800", "x" * 2000, [], [1], ["a"], {}, {"a": 1}]))


@settings(max_examples=300)
@given(st.data(), st.sampled_from([None, 1]))
def test_a_damaged_entity_is_read_or_refused_by_name(write, data, indent):
    path = write("damaged", json.dumps([BOB, with_one_value_replaced(ADA, data.draw)], indent=indent))
    try:
        assert all(field.encode() for _, *fields in read(path)[0] for field in fields)
    except InputError as error:
        assert str(path) in str(error)
