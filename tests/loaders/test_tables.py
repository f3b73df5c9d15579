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
from sensegraph.loaders import dispatch, eval_sets, files, parallel, title_list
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
        '/m/01  "born in" /m/02\nnan likes Zoë \n',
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
        (b"PK\x03\x04\x14\0\0\0", "a zip archive or an Excel workbook"),
        (b"\x89PNG\0\0", "not UTF-8 text"),
        ("a,r,b,1\nc,r,d,2\n", "line 1: expected 3 columns .*found 4; .* needs a header"),
        ("a r b 1\nc r d 2\n", "line 1: expected 3 columns .*found 4"),
        ("Ann Lee,Bo Li\nCy Wu,Di Ng\n", "line 1: expected 3 columns .*found 2"),
        ("a b {}\nb c {}\n", "line 1: .*NetworkX"),
        ('a,r,b\nc,r,"d\ne,r,f\n', "line 2: a quote opens a cell and is not closed"),
        ('a,r,"b\nc,r,"d"\n', "line 1: a quote opens a cell and is not closed"),
        ('h,r,t,note\na,r,b,"x\ny"\nc,r\n', "line 4: expected 4 columns"),
        ("head,relation,tail\na,r,b\nsource,target,type\na,b,r\n", "line 3: .*another order"),
        ('[\n  {"title": "A"}]', "Did you mean `load wikipedia`"),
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


@pytest.mark.parametrize("block_length", [7, 1000])
@given(
    notes=st.lists(st.text('a,;"#\n ', max_size=8), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
)
def test_a_cell_with_line_breaks_is_one_cell(tmp_path_factory, block_length, notes, separator):
    triples = [Triple(f"a{at}", "r", "b") for at in range(len(notes))]
    saved = io.StringIO()
    rows = [(head, note, relation, tail) for (head, relation, tail), note in zip(triples, notes, strict=True)]
    csv.writer(saved, delimiter=separator).writerows([("head", "note", "relation", "tail"), *rows])
    path = tmp_path_factory.getbasetemp() / "notes.csv"
    path.write_bytes(saved.getvalue().encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "BLOCK_LENGTH", block_length)
        patch.setattr(parallel, "CHUNKS_BEFORE_WORKERS", 1000)
        assert read("triples", path) == triples


def test_an_unclosed_quote_costs_only_its_own_line(write):
    skipped = []
    file = InputFile(write("t.csv", 'a,r,"b\n' + "c,r,d\n" * 3000), skipped.append)
    assert list(dispatch.read("triples", file)) == [Triple("c", "r", "d")] * 3000
    assert ["line 1: a quote" in str(error) for error in skipped] == [True]


def test_two_stray_quotes_that_take_in_rows_are_warned_of(write):
    file = InputFile(write("t.csv", 'a,"Ann\nb,Bo\nc,Cy"\n'))
    assert list(dispatch.read("names", file)) == [Name("a", "Ann b,Bo c,Cy")]
    assert ["line 1: A quoted cell" in warning for warning in file.warnings] == [True]


def test_literal_quotes_on_different_lines_of_tsv_stay(write):
    path = write("t.tsv", 'a\tr\t"b\nc\tr\t12"\nd\tr\t"e\n')
    assert [triple.tail for triple in read("triples", path)] == ['"b', '12"', '"e']


def test_a_line_with_a_hash_is_a_row_or_is_reported(write):
    lines = "# About\n#tea\tis\thot\n# 1\tis\ttop\n#/m/01\tr\t/m/02\n#end\na\tlikes\t#tea\n#\tis\tsign\n"
    file = InputFile(write("t.tsv", lines))
    assert [triple.head for triple in dispatch.read("triples", file)] == ["#tea", "a", "#"]
    assert file.left_out == {"comment lines": 4}
    assert [warning.partition("t.tsv ")[2][:32] for warning in file.warnings] == [
        "lines 2, 7: A line that starts w",
        "lines 3, 4: A line that has the ",
    ]


def test_a_title_cannot_start_with_a_hash_so_its_line_is_reported(write):
    links, titles = InputFile(write("l", "#Tag\tB\n" * 7 + "A\tB\n")), InputFile(write("t", "# x\n#Tag\nA\n"))
    assert list(dispatch.read("links", links)) == [Link("A", "B")]
    assert "lines 1, 2, 3, 4, 5 and 2 more: " in links.warnings[0]
    assert list(title_list.read_titles(titles)) == ["A"] and "line 2: " in titles.warnings[0]


def test_evaluation_sets_keep_hashtags_and_skip_comments(write):
    rankings = write("k", "#draft\n# About\n#tea\n\t#milk\n\t# a note\n\tcup\n")
    assert eval_sets.read_rankings(InputFile(rankings)) == [("#tea", ["#milk", "cup"])]
    analogies = write("q", "# only three words\n#draft\n#a b #c d\n")
    assert eval_sets.read_analogies(InputFile(analogies)) == [("", ["#a", "b", "#c", "d"])]
