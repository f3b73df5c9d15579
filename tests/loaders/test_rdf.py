import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sensegraph import InputError
from sensegraph.core.records import Mediator, Name, Title, Triple
from sensegraph.loaders import dispatch, files
from sensegraph.loaders.files import InputFile

NS = "http://rdf.freebase.com/ns/"
SPOUSES = "/people/person/spouse_s"
N_TRIPLES = f"""<{NS}m.01>\t<{NS}type.object.name>\t"Jos\\u00E9 \\"J\\""@en\t.
<{NS}m.01>\t<{NS}type.object.name>\t"Josef"@de\t.
<{NS}m.01>\t<http://rdf.freebase.com/key/wikipedia.en_title>\t"Jos$00E9_$0028singer$0029"\t.
<{NS}m.01>\t<{NS}people.person.spouse_s>\t<{NS}m.02>\t.
<{NS}m.01>\t<{NS}people.person.height_meters>\t"1.8"^^<http://www.w3.org/2001/XMLSchema#float>\t.
<{NS}m.01>\t<{NS}common.topic.image>\t<{NS}m.09>\t.
<{NS}m.02>\t<{NS}type.object.type>\t<{NS}people.marriage>\t.
<{NS}m.02>\t<{NS}people.marriage.spouse>\t<{NS}m.03>\t.
<{NS}people.marriage>\t<{NS}type.object.name>\t"Marriage"@en\t.
"""
ONE_A_LINE = f"""@prefix ns: <{NS}>.
@prefix key: <http://rdf.freebase.com/key/>.
ns:m.01\tns:type.object.name\t"José \\"J\\""@en.
ns:m.01\tns:type.object.key\t"/wikipedia/en_title/Jos$00E9_$0028singer$0029".
ns:m.01\tns:user.x.y\tns:authority.not$0020turtle.
ns:m.01\tns:people.person.height_meters\t1.8.
ns:m.01\tns:people.person.spouse_s\tns:m.02.
ns:m.02\tns:people.marriage.spouse\tns:m.03.
"""
TURTLE = f"""@prefix ns: <{NS}>.
@prefix key: <http://rdf.freebase.com/key/>.

ns:m.01 ns:type.object.name "Josef"@de, 'José "J"'@en;
    key:wikipedia.en_title "Jos$00E9_$0028singer$0029";
    ns:people.person.spouse_s ns:m.02.
ns:m.02 ns:people.marriage.spouse ns:m.03.
"""
QUADS = f"""/m/01\t{SPOUSES}\t/m/02\t
/m/01\t/type/object/name\t/lang/en\tJosé "J"
/m/01\t/type/object/key\t/wikipedia/en_title\tJos$00E9_$0028singer$0029
/m/01\t/people/person/height_meters\t\t1.8
/m/02\t/type/object/type\t/people/marriage\t
/m/02\t/people/marriage/spouse\t/m/03
"""
FORMS = [N_TRIPLES, ONE_A_LINE, TURTLE, QUADS]


def read(path, language="en", skip=None):
    return [(type(each), *each) for each in dispatch.read("triples", InputFile(path, skip), language)]


@pytest.mark.parametrize("content", FORMS, ids=["n-triples", "ns", "turtle", "quads"])
@pytest.mark.parametrize("block", [1 << 20, 700])
def test_each_form_of_freebase_gives_the_same_records(write, monkeypatch, content, block):
    monkeypatch.setattr(files, "BLOCK_LENGTH", block)
    assert read(write("dump", content)) == [
        (Triple, "/m/01", SPOUSES, "/m/02"),
        (Name, "/m/01", 'José "J"'),
        (Title, "/m/01", "José (singer)"),
        (Triple, "/m/02", "/people/marriage/spouse", "/m/03"),
        (Mediator, "/m/02"),
    ]


def test_nothing_is_a_mediator_for_lack_of_an_english_name_or_in_a_file_of_facts_alone(write):
    fact = f"<{NS}m.01> <{NS}a.b.c> <{NS}m.02> .\n"
    for more in ("", f'<{NS}m.01> <{NS}type.object.name> "Josef"@de .\n'):
        assert read(write("dump", fact + more)) == [(Triple, "/m/01", "/a/b/c", "/m/02")]


def test_fb2m_has_several_tails_on_a_line(write):
    line = "@m/01\t@a/b/c\t@m/02 @m/03\n".replace("@", "www.freebase.com/")
    assert read(write("fb2m", line)) == [(Triple, "/m/01", "/a/b/c", tail) for tail in ("/m/02", "/m/03")]


def test_wikidata_gives_direct_claims_labels_and_sitelinks(write):
    wd, label = "http://www.wikidata.org", "<http://www.w3.org/2000/01/rdf-schema#label>"
    path = write(
        "dump",
        f"""<{wd}/entity/Q1> <{wd}/prop/direct/P31> <{wd}/entity/Q5> .
<{wd}/entity/Q1> <{wd}/prop/P31> <{wd}/entity/statement/Q1-a> .
<{wd}/entity/Q1> <{wd}/prop/direct/P856> <https://example.org/> .
<{wd}/entity/Q1> <{wd}/prop/direct/P22> _:unknown .
<{wd}/entity/Q1> {label} "Ada"@mul .
<{wd}/entity/Q1> {label} "Ada K."@de .
<https://en.wikipedia.org/wiki/Ada_L%C3%B6> <http://schema.org/about> <{wd}/entity/Q1> .
<https://de.wikipedia.org/wiki/Ada> <http://schema.org/about> <{wd}/entity/Q1> .
<https://en.wikipedia.org/wiki/Category:A> <http://schema.org/about> <{wd}/entity/Q2> .
""",
    )
    assert read(path) == [(Triple, "Q1", "P31", "Q5"), (Name, "Q1", "Ada"), (Title, "Q1", "Ada Lö")]
    assert read(path, "de")[1:] == [(Name, "Q1", "Ada K."), (Title, "Q1", "Ada")]


def test_dbpedia_gives_facts_labels_titles_and_intermediate_nodes(write):
    r, o = "http://dbpedia.org/resource/", "http://dbpedia.org/ontology/"
    content = f"""# started 2016
<{r}Ada> <{o}termPeriod> <{r}Ada__1> .
<{r}Ada> <{o}wikiPageWikiLink> <{r}Bob> .
<{r}Ada> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <{o}Person> .
<{r}Ada> <http://www.w3.org/2000/01/rdf-schema#label> "Ada"@en .
<{r}Ada> <http://xmlns.com/foaf/0.1/isPrimaryTopicOf> <http://en.wikipedia.org/wiki/Ada> .
<{r}Ada__1> <{o}successor> <{r}Bob> .
"""
    assert read(write("dump", content)) == [
        (Triple, f"{r}Ada", f"{o}termPeriod", f"{r}Ada__1"),
        (Name, f"{r}Ada", "Ada"),
        (Title, f"{r}Ada", "Ada"),
        (Triple, f"{r}Ada__1", f"{o}successor", f"{r}Bob"),
        (Mediator, f"{r}Ada__1"),
    ]


def test_a_users_own_rdf_keeps_its_iris_and_names_blank_nodes_alike_each_time(write):
    path = write("own.ttl", "@prefix : <urn:x:> .\n:a a :Cat ; :had [ :with :b ] .\n")
    records = read(path)
    assert (Triple, "urn:x:a", "http://www.w3.org/1999/02/22-rdf-syntax-ns#type", "urn:x:Cat") in records
    assert (Mediator, "_:own.ttl/[0]") in records and records == read(path)


def test_real_dumps(data):
    obama = read(data / "freebase/dumps/obama.nt.gz")
    assert {(Name, "/m/02mjmr", "Barack Obama"), (Title, "/m/02mjmr", "Barack Obama")} <= set(obama)
    path = data / "freebase/dumps/wikidata-truthy.nt.gz"
    claims = [
        line.split()
        for line in gzip.decompress(path.read_bytes()).decode().splitlines()
        if "/prop/direct/P" in line and line.count("org/entity/Q") == 2
    ]
    assert sum(each[0] is Triple for each in read(path)) == len(claims) > 100


@pytest.mark.parametrize(
    ("content", "line"),
    [(N_TRIPLES, 2), (QUADS, 2), ("<urn:a> <urn:b> <urn:c> .\n" * 3, 2)],
    ids=["freebase", "quads", "n-triples"],
)
def test_a_bad_line_is_named_or_skipped(write, content, line):
    lines, skipped = content.splitlines(keepends=True), []
    path = write("bad", "".join([*lines[: line - 1], "<urn:cut> <urn:off> .\n", *lines[line - 1 :]]))
    with pytest.raises(InputError, match=f"bad line {line}: "):
        read(path)
    assert read(path, skip=skipped.append) == read(write("good", content)) and len(skipped) == 1


def test_broken_turtle_stops_the_load_at_its_line(write):
    with pytest.raises(InputError, match="bad line 5: this is not RDF"):
        read(write("bad", TURTLE.replace("key:wikipedia", "unknown:wikipedia")), skip=print)


@settings(max_examples=500)
@given(st.data(), st.sampled_from([*FORMS, '<urn:a> <urn:b> "c"@en .\n_:a <urn:b> <urn:c> .\n']))
def test_damaged_rdf_is_read_or_refused_by_name(tmp_path, data, content):
    start = data.draw(st.integers(0, len(content)))
    put = data.draw(
        st.lists(st.sampled_from([*'\\"<>$.\t\n#@\udcff', "\\uD800", "$D800", "\\U99999999"]), max_size=3)
    )
    damaged = content[:start] + "".join(put) + content[start + data.draw(st.integers(0, 9)) :]
    (path := tmp_path / "damaged").write_bytes(damaged.encode(errors="surrogateescape"))
    try:
        assert all(field.encode() for _, *fields in read(path) for field in fields)
    except InputError as error:
        assert str(path) in str(error)
