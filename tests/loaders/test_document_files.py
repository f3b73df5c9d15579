import gzip
import json

import pandas
import pytest

from sensegraph import InputError
from sensegraph.core.spill import disk_set
from sensegraph.loaders import document_files, markdown, rows
from sensegraph.loaders.document_files import DocumentFiles, DocumentOptions

ROWS = [{"id": 1, "title": "One", "text": 'Ada said, "hi".\nBye.'}, {"id": 2, "title": "Two", "text": "Ben"}]
FRAME = pandas.DataFrame(ROWS)


def read(given, skipped=None, **options):
    """Returns each document's id, name and text, and what was left out."""
    on_bad_line = None if skipped is None else skipped.append
    is_folder = hasattr(given, "is_dir") and given.is_dir()
    with disk_set() as seen:
        opened = given if is_folder else rows.inputs([given], on_bad_line)[0]
        files = DocumentFiles(opened, DocumentOptions(**options), seen, on_bad_line)
        found = [(each.title.removeprefix("document:"), each.name, each.text) for each in files.records()]
    return found, files.left_out


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", FRAME.to_json(orient="records", lines=True)),
        ("a", FRAME.to_json(orient="records", lines=True)),
        ("a.json", json.dumps(ROWS, indent=1)),
        ("a.CSV", "Notes\n\n" + FRAME.rename(columns={"text": "Body"}).to_csv(sep=";")),
        ("a.tsv.gz", gzip.compress(FRAME.to_csv(sep="\t", index=False).encode(), mtime=0)),
        ("a.parquet", FRAME.to_parquet()),
    ],
    ids=lambda each: each if len(each) < 10 else "",
)
def test_each_row_is_a_document(write, name, content):
    found, _ = read(write(name, content), source="s")
    assert found == [(f"s/{row['id']}", row["title"], row["text"]) for row in ROWS]


def test_options_choose_the_columns():
    found, _ = read(FRAME, key="title", name="id", columns=["title", "text"])
    assert found[1] == ("python/Two", "2", "Two\n\nBen")


def test_a_row_without_an_id_keeps_its_id_wherever_it_stands():
    texts = [{"text": "Ada"}, {"text": "Ben"}, {"text": "Ada"}, {"text": " "}]
    found, left_out = read(texts)
    assert sorted(found) == sorted(read(texts[::-1])[0]) and [name for _, name, _ in found] == ["Ada", "Ben"]
    assert left_out == {"repeated documents": 1, "empty documents": 1}


def test_a_folder_is_read_to_any_depth_and_other_files_are_counted(tmp_path):
    files = {
        "a.txt": "one, two\nthree, four\n",
        "deep/a.MD": "Intro\n\n# The *Tide* Pump\n",
        "deep/rows.csv": "id,text\n7,seven\n",
        ".git/b.txt": "hidden",
        "scan.pdf": "%PDF",
    }
    for name, content in files.items():
        (path := tmp_path / "notes" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    assert read(tmp_path / "notes") == (
        [
            ("notes/a.txt", "a", files["a.txt"]),
            ("notes/deep/a.MD", "The Tide Pump", "Intro\n\nThe Tide Pump"),
            ("notes/deep/rows.csv/7", "seven", "seven"),
        ],
        {"files that are not read (.pdf)": 1},
    )
    assert read(tmp_path / "notes/a.txt")[0][0][0] == "a.txt"


def test_markdown_gives_the_text_that_a_reader_sees():
    source = (
        "---\ntitle: 'Plans'\ntags: [a]\n---\n# Q&amp;A\n\n**Ada** _Okafor_ runs\n"
        "[the team](http://a.example) with `SKU-1`. ![logo](a.png)\n\n```sh\nrm x\n```\n\n"
        "| Who | Where |\n| - | - |\n| Ben | Oslo |\n\n"
        "<p align=center>Cleo<!-- no --></p>\n"
    )
    text = "Q&A\n\nAda Okafor runs the team with SKU-1.\n\nWho\n\nWhere\n\nBen\n\nOslo\n\nCleo"
    assert markdown.plain_text(source) == ("Plans", text)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "café".encode("latin-1"), "not UTF-8"),
        ("a.txt", b"a\0b\0\0\0\xff", "a.txt"),
        ("a.md", "x" * 101, "split it"),
        ("a.csv", "sku,brand\nA,B\n", 'no column "text". It has sku, brand. Name the column with --columns'),
        ("a.csv", "id,text\n1,\n1,y\n1,z\n", 'line 4: another document has the id ".*a.csv/1"'),
        ("a.jsonl", '{"text": ["a"]}\n', "line 1: the text must be text or a number"),
    ],
)
def test_a_bad_file_stops_a_folder_or_is_skipped(tmp_path, write, monkeypatch, name, content, message):
    monkeypatch.setattr(document_files, "MAX_DOCUMENT_LENGTH", 100)
    write(name, content)
    write("z.txt", "Good")
    with pytest.raises(InputError, match=message):
        read(tmp_path)
    assert read(tmp_path, skipped := [])[0][-1][2] == "Good" and len(skipped) == 1


def test_a_page_or_an_office_file_is_refused(write):
    with pytest.raises(InputError, match="Save it as plain text or Markdown"):
        read(write("page.html", "<p>Ada</p>"))
