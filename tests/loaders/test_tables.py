import bz2
import csv
import gzip
import io
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensegraph import InputError
from sensegraph.core.records import Link, Name, Title, Triple
from sensegraph.loaders import dispatch, eval_sets
from sensegraph.loaders.files import InputFile

CLEAN = "/m/01\tborn in\t/m/02\nnan\tlikes\tZoë\n"
TRIPLES = [Triple("/m/01", "born in", "/m/02"), Triple("nan", "likes", "Zoë")]


def read(kind, path):
    return list(dispatch.read(kind, InputFile(path)))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\t", ","),
        CLEAN.replace("\t", ";"),
        "# a comment\n\n" + CLEAN.replace("\n", "\n\t\t\n"),
        "My facts\nHead\tRelation\tTail\n" + CLEAN,
        "relation,subject,object\nborn in,m.01,http://rdf.freebase.com/ns/m.02\nlikes,nan,Zoë\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(write, content):
    assert read("triples", write("facts.txt", content)) == TRIPLES


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_compressed_files_are_read_and_cut_ones_refused(write, suffix, module):
    packed = module.compress(CLEAN.encode())
    assert read("triples", write(f"facts.{suffix}", packed)) == TRIPLES
    with pytest.raises(InputError, match="Check that it is whole"):
        read("triples", write(f"facts.{suffix}", packed[:-9]))


@given(
    st.lists(st.text('ab,;"é ', min_size=1).map(lambda name: f"x{name}x"), min_size=1),
    st.sampled_from(",;\t"),
)
def test_names_survive_a_spreadsheet(tmp_path_factory, names, separator):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([("mid", "name"), *(("/m/01", name) for name in names)])
    path = tmp_path_factory.getbasetemp() / "names.csv"
    path.write_text(saved.getvalue(), encoding="utf-8")
    assert read("names", path) == [Name("/m/01", " ".join(name.split())) for name in names]


def test_titles_are_stored_as_mediawiki_stores_them(write):
    path = write("links.tsv", '%C3%89ire_(band)\tiPod#History\n"Heroes"\tAT&amp;T\n')
    assert read("links", path) == [Link("Éire (band)", "IPod"), Link('"Heroes"', "AT&T")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "\na\tb\n", "line 4: expected 3 columns"),
        (CLEAN + "a\t\tb\n", "line 3: the relation is empty"),
        (CLEAN + f"a\tb\t{'c' * 1001}\n", "line 3: .* the limit is 1,000"),
        (CLEAN.encode("latin-1"), "line 2: this is not UTF-8"),
        (b"PK\x03\x04\x14\0\0\0", "not UTF-8 text"),
        ('{"title": "A"}', "Did you mean `load wikipedia`"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(write, content, message):
    with pytest.raises(InputError, match=f"facts.tsv.*{message}"):
        read("triples", write("facts.tsv", content))


def test_a_spreadsheets_unicode_text_is_read(write):
    assert read("triples", write("a", CLEAN.encode("utf-16"))) == read("triples", write("b", CLEAN))


@pytest.mark.parametrize("kind", ["names", "titles"])
def test_swapped_columns_need_a_header(write, kind):
    with pytest.raises(InputError, match=r"line 1: .*swap the columns"):
        read(kind, write("t.tsv", "Ada\u00a0King\t/m/01\n"))
    assert read(kind, write("t.tsv", f"{kind[:-1]}\tmid\nAda\u00a0King\t/m/01\n")) == [("/m/01", "Ada King")]


def test_freebase_rdf_gives_facts_english_names_and_titles(write):
    ns, key = "<http://rdf.freebase.com/ns/", "<http://rdf.freebase.com/key/"
    statements = [
        f"{ns}people.person.place_of_birth>\t{ns}m.02>",
        f'{ns}type.object.name>\t"A \\"b\\" \\u00e9"@en',
        f'{ns}type.object.name>\t"Autre"@fr',
        f'{key}wikipedia.en_title>\t"Ada_$0028x$0029"',
        f"{ns}common.topic.image>\t{ns}m.03>",
        f'{ns}people.person.height_meters>\t"1.8"',
    ]
    path = write("dump", "".join(f"{ns}m.01>\t{statement}\t.\n" for statement in statements))
    expected = [
        Triple("/m/01", "/people/person/place_of_birth", "/m/02"),
        Name("/m/01", 'A "b" é'),
        Title("/m/01", "Ada (x)"),
    ]
    assert read("triples", path) == expected


def test_freebases_own_sample_names_its_subject(data):
    assert Name("/m/02mjmr", "Barack Obama") in read("triples", data / "freebase/dumps/obama.nt.gz")


def test_evaluation_sets_are_read_and_bad_lines_named(write):
    assert eval_sets.read_rankings(InputFile(write("k", "Seed\r\n\tA b\r\n\r\n  C\r\n"))) == [
        ("Seed", ["A b", "C"])
    ]
    assert eval_sets.read_analogies(InputFile(write("q", ": Gram\nA b\tc d\n"))) == [
        ("gram", ["a", "b", "c", "d"])
    ]
    with pytest.raises(InputError, match="line 1: expected two or more"):
        eval_sets.read_rankings(InputFile(write("k", "Seed\nA\nB\n")))
    with pytest.raises(InputError, match="line 2: expected 4 words"):
        eval_sets.read_analogies(InputFile(write("q", ": x\na b c\n")))
