"""What each statement gives: in a user's own RDF, in Wikidata's full dump, and in a mixture of them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sensegraph import InputError
from sensegraph.core.records import Mediator, Name, Title, Triple
from sensegraph.loaders import files, rdf
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.rdf import omissions

PREFIXES = {
    "ex": "http://example.org/",
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "p": "http://www.wikidata.org/prop/",
    "site": "http://www.wikidata.org/",
    "data": "https://www.wikidata.org/wiki/Special:EntityData/",
    "wikibase": "http://wikiba.se/ontology#",
    "ns": "http://rdf.freebase.com/ns/",
    "dbr": "http://dbpedia.org/resource/",
    "dbo": "http://dbpedia.org/ontology/",
    "en": "https://en.wikipedia.org/wiki/",
    "de": "https://de.wikipedia.org/wiki/",
    "quote": "https://en.wikiquote.org/wiki/",
    "commons": "https://commons.wikimedia.org/wiki/",
    "schema": "http://schema.org/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "dct": "http://purl.org/dc/terms/",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
}
EX = PREFIXES["ex"]
FULL_WIKIDATA = """wikibase:Dump rdf:type schema:Dataset
data:Q1 rdf:type schema:Dataset
data:Q1 schema:about wd:Q1
wd:Q1 rdf:type wikibase:Item
wd:Q1 rdf:type p:novalue/P40
wd:Q1 rdfs:label "Ada"@en
wd:Q1 rdfs:label "Adele"@de
wd:Q1 schema:description "mathematician"@en
wd:Q1 wdt:P31 wd:Q5
wd:Q1 wdt:P856 ex:home
wd:Q1 wdt:P22 _:unknown
wd:Q1 wdt:P25 site:.well-known/genid/a1
wd:Q1 wdt:P18 commons:Special:FilePath/Ada.jpg
wd:Q1 p:direct-normalized/P214 ex:viaf
wd:Q1 p:P31 wd:statement/Q1-a
wd:statement/Q1-a p:statement/P31 wd:Q5
wd:statement/Q1-a prov:wasDerivedFrom site:reference/b2
site:reference/b2 p:reference/P248 wd:Q9
site:value/c3 wikibase:quantityUnit wd:Q8
en:Ada rdf:type schema:Article
en:Ada schema:about wd:Q1
en:Ada schema:isPartOf <https://en.wikipedia.org/>
en:Ada wikibase:badge wd:Q17437796
<https://en.wikipedia.org/> wikibase:wikiGroup "wikipedia"
de:Ada schema:about wd:Q1
quote:Ada rdf:type schema:Article
quote:Ada schema:about wd:Q1
commons:Category:Ada schema:about wd:Q1
<https://wikisource.org/wiki/Ada> schema:isPartOf <https://wikisource.org/>
wd:Q7 owl:sameAs wd:Q1
wd:P31 wdt:P31 wd:Q6
wd:P31 rdfs:label "is"@en
p:novalue/P31 owl:complementOf _:none
_:none rdf:type owl:Restriction
_:none owl:onProperty wdt:P31
_:none owl:someValuesFrom owl:Thing"""


def iri(term):
    prefix, _, rest = term.partition(":")
    return PREFIXES[prefix] + rest if prefix in PREFIXES else term


def n_triples(lines):
    """Spells out statements that are written with prefixes and without full stops."""
    rows = [[each if iri(each) == each else f"<{iri(each)}>" for each in line.split()] for line in lines]
    return "".join(f"{' '.join(row)} .\n" for row in rows)


def read(path, language="en"):
    file = InputFile(path)
    assert rdf.is_rdf(file)
    return [(type(each), *each) for each in rdf.read_rdf(file, language)], dict(+file.left_out)


@pytest.fixture(params=["", "@prefix : <urn:x:> .\n"], ids=["n-triples", "turtle"])
def parse(request, write):
    return lambda *lines, language="en": read(write("file", request.param + n_triples(lines)), language)


@pytest.mark.parametrize(
    ("term", "key"),
    [
        ("wd:Q585", "Q585"),
        ("ns:m.05l64", "/m/05l64"),
        ("dbr:Oslo", iri("dbr:Oslo")),
        ("en:Oslo_Fjord", "wiki:Oslo Fjord"),
        ("de:Oslo", iri("de:Oslo")),
    ],
)
def test_a_dumps_entity_in_a_users_file_costs_no_fact(parse, term, key):
    lines = f"{term} ex:in ex:norway", "ex:a ex:knows ex:b", f"ex:a ex:born {term}", f"{term} ex:twin {term}"
    assert parse(*lines) == (
        [
            (Triple, key, f"{EX}in", f"{EX}norway"),
            (Triple, f"{EX}a", f"{EX}knows", f"{EX}b"),
            (Triple, f"{EX}a", f"{EX}born", key),
            (Triple, key, f"{EX}twin", key),
        ],
        {},
    )


@pytest.mark.parametrize("predicate", ["foaf:knows", "schema:spouse", "rdf:type", "rdfs:subClassOf"])
def test_a_standard_predicate_that_wikidata_does_not_put_between_items_is_a_fact(parse, predicate):
    assert parse(f"wd:Q1 {predicate} wd:Q2") == ([(Triple, "Q1", iri(predicate), "Q2")], {})


def test_a_users_fact_does_not_make_a_mid_a_mediator(parse):
    records, _ = parse('ns:m.01 ns:type.object.name "A"@en', "ns:m.02 ex:likes ns:m.01")
    assert records == [(Name, "/m/01", "A"), (Triple, "/m/02", f"{EX}likes", "/m/01")]


def test_the_full_wikidata_dump_gives_only_direct_claims_names_and_titles(parse):
    assert parse(*FULL_WIKIDATA.split("\n")) == (
        [(Triple, "Q1", "P31", "Q5"), (Name, "Q1", "Ada"), (Title, "Q1", "Ada")],
        {
            omissions.NOT_ENTITIES: 10,
            omissions.BOOKKEEPING: 13,
            omissions.NO_ENTITY_AS_VALUE: 4,
            omissions.OTHER_PAGES: 3,
            omissions.LITERALS: 2,
            omissions.OTHER_LANGUAGES: 1,
        },
    )


def test_dbpedias_categories_images_and_links_are_no_facts(parse):
    lines = (
        "dbr:Ada dct:subject dbr:Category:Women",
        "dbr:Ada owl:sameAs wd:Q1",
        "dbr:Ada rdfs:seeAlso dbr:Bob",
        "dbr:Ada foaf:homepage ex:ada",
        "dbr:Ada prov:wasDerivedFrom en:Ada?oldid=1",
        "en:Ada rdf:type foaf:Document",
        "commons:Special:FilePath/Ada.jpg foaf:thumbnail commons:Special:FilePath/Ada.jpg?width=300",
    )
    assert parse(*lines) == ([], {omissions.BOOKKEEPING: 7})


def test_a_category_in_the_wikis_own_language_gives_no_title(parse):
    assert parse("de:Kategorie:Frau schema:about wd:Q1", language="de") == ([], {omissions.OTHER_PAGES: 1})


@pytest.mark.parametrize("badge", ["wd:Q70893996", "wd:Q70894304"])
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_sitelink_to_a_redirect_gives_no_title_wherever_its_badge_is(parse, badge, place):
    lines = ["en:Bonnie schema:about wd:Q1", "en:Bonnie_and_Clyde schema:about wd:Q2"]
    lines.insert(place, f"en:Bonnie wikibase:badge {badge}")
    left_out = {omissions.REDIRECTS: 1, omissions.BOOKKEEPING: 1}
    assert parse(*lines) == ([(Title, "Q2", "Bonnie and Clyde")], left_out)


@pytest.mark.parametrize(
    ("language", "tags", "chosen"),
    [
        ("en", "en-GB de", "en-GB"),
        ("en", "en-GB en en-US", "en"),
        ("en", "en-US en-GB", "en-GB"),
        ("en", "en-GB mul", "mul"),
        ("EN", "de EN", "EN"),
        ("en-GB", "en en-gb", "en-gb"),
        ("en-GB", "en-AU en", "en"),
        ("pt_BR", "pt pt-BR", "pt-BR"),
        ("zh-TW", "zh zh-Hans zh-Hant", "zh-Hant"),
        ("zh", "zh-yue zh-min-nan", None),
        ("fr", "fr-x-nrm", None),
        ("no", "nn", None),
    ],
)
@pytest.mark.parametrize("between", [[], ['ex:b ex:age "3"']], ids=["consecutive", "apart"])
def test_the_nearest_label_is_the_name(parse, language, tags, chosen, between):
    for order in (tags.split(), tags.split()[::-1]):
        lines = [line for tag in order for line in (f'ex:a rdfs:label "{tag}"@{tag}', *between)]
        assert parse(*lines, language=language)[0] == ([(Name, f"{EX}a", chosen)] if chosen else [])


@pytest.mark.parametrize(
    ("codes", "tag", "subdomain"),
    [
        ("no nb nb_NO", "nb", "no"),
        ("simple", "en", "simple"),
        ("zh-yue yue", "yue", "zh-yue"),
        ("be-x-old be-tarask be_x_old", "be-tarask", "be-tarask"),
        ("als gsw", "gsw", "als"),
        ("zh-min-nan nan", "nan", "zh-min-nan"),
        ("nrm nrf", "fr-x-nrm", "nrm"),
        ("nds-nl", "nds-NL", "nds-nl"),
        ("pt-BR", "pt", "pt"),
    ],
)
def test_a_language_finds_both_its_labels_and_its_wikipedia(parse, codes, tag, subdomain):
    others = [f"<https://{each}.wikipedia.org/wiki/B> schema:about wd:Q1" for each in "en zh be nds".split()]
    ours = f'wd:Q1 rdfs:label "a"@{tag}', f"<https://{subdomain}.wikipedia.org/wiki/A> schema:about wd:Q1"
    for code in codes.split():
        assert parse(*ours, *others, language=code)[0] == [(Name, "Q1", "a"), (Title, "Q1", "A")]


@pytest.mark.parametrize(("language", "warnings"), [("english", 1), ("en", 0)])
def test_a_language_that_no_name_is_in_is_warned_of(write, language, warnings):
    file = InputFile(write("file", n_triples(['ex:a rdfs:label "A"@en', 'ex:a rdfs:label "B"@de'])))
    list(rdf.read_rdf(file, language))
    assert ["none in the language" in each for each in file.warnings] == [True] * warnings


NODES = "ex:a ex:b wd:Q1 wd:Q2 wd:P1 ns:m.01 ns:a.b dbr:A en:A de:A _:x wd:Q70893996".split()
PREDICATES = """ex:p wdt:P1 p:P1 dbo:p ns:a.b.c ns:type.object.type ns:type.object.name ns:common.topic.image
rdf:type rdfs:label owl:sameAs schema:about wikibase:badge""".split()
LITERALS = ['"a"', '"b"@en', '"c"@en-GB', '"d"@en-US', '"e"@de', '"f"@mul', '""@en']


def statements(predicates):
    terms = st.sampled_from(NODES), st.sampled_from(predicates), st.sampled_from(NODES + LITERALS)
    return st.lists(st.tuples(*terms).map(" ".join), min_size=1, max_size=25)


@settings(max_examples=150)
@given(
    statements([*PREDICATES, "foaf:isPrimaryTopicOf", "foaf:primaryTopic", "ns:type.object.key"]),
    st.sampled_from([60, 1 << 20]),
)
def test_every_statement_gives_a_record_or_is_counted(parse, monkeypatch, lines, block):
    monkeypatch.setattr(files, "BLOCK_LENGTH", block)
    monkeypatch.setattr("sensegraph.loaders.parallel.CHUNKS_BEFORE_WORKERS", 100)
    records, left_out = parse(*lines)
    assert sum(each[0] is not Mediator for each in records) + sum(left_out.values()) == len(lines)


@settings(max_examples=150)
@given(st.data(), statements(PREDICATES))
def test_the_order_of_lines_changes_no_fact_name_or_title(parse, data, lines):
    one, other = (parse(*order)[0] for order in (lines, data.draw(st.permutations(lines))))
    assert {each for each in one if each[0] is not Mediator} == {
        each for each in other if each[0] is not Mediator
    }


@pytest.mark.parametrize(("name", "lines"), [("obama.nt.gz", 5830), ("wikidata-truthy.nt.gz", 10_000)])
def test_every_line_of_the_real_dumps_is_accounted_for(data, name, lines):
    records, left_out = read(data / "freebase/dumps" / name)
    assert sum(each[0] is not Mediator for each in records) + sum(left_out.values()) == lines


TWO_FACTS = [(Triple, "/m/01", "urn:p", "urn:b"), (Triple, "/m/01", "urn:p", "urn:c")]


@pytest.mark.parametrize(
    "content",
    [
        "M <urn:p> <urn:b> ;\n  <urn:p> <urn:c> .\n",
        "M\n  <urn:p> <urn:b>, <urn:c> .",
        "M <urn:p> <urn:b> .\nM <urn:p> <urn:c> ;\n  <urn:age> 3 .\n",
        "M <urn:p> <urn:b> .\n@prefix u: <urn:> .\nM u:p u:c .\n",
        "prefix u: <urn:>\nM u:p u:b, u:c .\n",
        "<urn:graph> { M <urn:p> <urn:b>, <urn:c> }\n",
        "M <urn:p> <urn:b> <urn:graph> .\nM <urn:p> <urn:\\u0063> . # A comment.\n",
        f"@prefix ns: <{iri('ns:')}> .\n@prefix u: <urn:> .\nns:m.01 u:p u:b .\nns:m.01 u:p u:c .\n",
    ],
)
def test_each_syntax_is_recognised_without_a_leading_prefix(write, content):
    assert read(write("file", content.replace("M", f"<{iri('ns:m.01')}>")))[0] == TWO_FACTS


@pytest.mark.parametrize("rows", [1, 3, 9000])
@pytest.mark.parametrize(
    "row", ["<a>\t<b>\t<c>", "<a> <b> <c>", "<a>,<b>,<c>", "<a>;<b>;<c>", "a b c.", "_:a\tb\tc", "[1]\ta\tb"]
)
def test_a_table_is_not_rdf(write, row, rows):
    assert not rdf.is_rdf(InputFile(write("table", f"{row}\n" * rows)))


def test_turtle_that_shows_only_after_the_sample_is_refused_with_a_remedy_that_works(write):
    content = "<urn:a> <urn:p> <urn:b> .\n" * 3000 + "<urn:a> <urn:p> <urn:c> ;\n  <urn:p> <urn:d> .\n"
    with pytest.raises(InputError, match=r"late line 3001: this is Turtle.*`@prefix : <urn:x:> \.`"):
        read(write("late", content))
    assert len(read(write("mended", f"@prefix : <urn:x:> .\n{content}"))[0]) == 3002


def test_triple_terms_nested_without_end_are_a_bad_line(write):
    nested = "<<( <urn:a> <urn:p> " * 100_000 + "<urn:b>" + " )>>" * 100_000
    with pytest.raises(InputError, match=r"line 2: .* nested too deeply"):
        read(write("deep", f"<urn:a> <urn:p> <urn:b> .\n<urn:a> <urn:p> {nested} .\n"))
