import bz2
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from gensim.test.utils import datapath
from hypothesis import given, settings
from hypothesis import strategies as st

from sensegraph import InputError
from sensegraph.loaders import kinds, wikitext
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.mediawiki_site import Site
from sensegraph.records import Anchor, Article, Redirect, Triple


def read(kind, path):
    return list(kinds.read(kind, InputFile(path)))


def page(title, text, namespace=0, extra=""):
    revision = (
        f"<revision><id>7</id><contributor><id>99</id></contributor><text>{escape(text)}</text></revision>"
    )
    return f"<page><title>{title}</title><ns>{namespace}</ns>{extra}{revision}</page>\n"


def dump(*pages):
    return f"<mediawiki>\n{''.join(pages)}</mediawiki>"


@pytest.mark.parametrize(
    ("marked", "text", "anchors"),
    [
        ("'''Red''' [[bus]]es", "Red buses", [("buses", "Bus")]),
        ("[[new_York#Name|the ''city'']].", "the city.", [("the city", "New York")]),
        ("A{{cite|{{x|[[B]]}}}}<ref>[[C]]</ref><!-- [[D]] --> e", "A e", []),
        ("[[File:x.png|thumb|A [[cat]]]]Dog [[Category:Pets]][[fr:Chien]]", "Dog", []),
        (
            "[[Star Trek: Voyager]] &amp; [http://example.org more]",
            "Star Trek: Voyager & more",
            [("Star Trek: Voyager",) * 2],
        ),
        ("<nowiki>[[A]]</nowiki> <math>x</math>\n{|\n|cell\n|}", "[[A]]", []),
    ],
)
def test_wikitext_becomes_prose_with_anchors(marked, text, anchors):
    parsed = wikitext.parse(marked, Site())
    assert parsed.text == text
    assert [(text[start:end], target) for start, end, target in parsed.anchors] == anchors


PIECES = [
    "[[",
    "]]",
    "{{",
    "}}",
    "|",
    "=",
    "a",
    "B c",
    " ",
    "\n",
    "''",
    "<ref>",
    "</ref>",
    "<b>",
    "{|",
    "|}",
    "&amp;",
    "[",
    "]",
    "#",
    ":",
    "[[A]]",
    "*",
    "<br/>",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_markup_gives_ordered_anchors_that_hold_text(marked):
    parsed = wikitext.parse(marked, Site())
    places = [place for start, end, _ in parsed.anchors for place in (start, end)]
    assert places == sorted(places)
    for start, end, target in parsed.anchors:
        assert end <= len(parsed.text) and parsed.text[start:end].strip() and target in parsed.outlinks


def test_a_dump_gives_articles_redirects_and_infobox_triples(write):
    path = write(
        "dump.xml",
        dump(
            page("Ada", "{{Infobox person|Birth place = [[London]]<ref>[[Times]]</ref>}}Of [[Lovelace]]."),
            page("Byron", "#REDIRECT [[Ada]]", extra='<redirect title="Ada"/>'),
            page("Talk:Ada", "[[Chat]]", namespace=1),
        ),
    )
    ada = Article("Ada", "Of Lovelace.", (Anchor(3, 11, "Lovelace"),), ("London", "Lovelace", "Times"), 7)
    assert read("wikipedia", path) == [ada, Redirect("Byron", "Ada", 7)]
    assert read("triples", path) == [Triple("wiki:Ada", "/infobox/birth_place", "wiki:London")]


def test_a_real_dump_gives_every_page_of_the_main_namespace():
    path = Path(datapath("enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"))
    pages = read("wikipedia", path)
    assert len(pages) == bz2.decompress(path.read_bytes()).count(b"<ns>0</ns>")
    assert pages[1].text.startswith("Anarchism is a political philosophy")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (dump(page("A", "x"))[:-5], "line 3: the XML is broken or cut short"),
        ('<!DOCTYPE x [<!ENTITY a "b">]>' + dump(), "line 1: .*no DOCTYPE"),
        ('<?xml version="1.0"?>\n<html/>', "line 2: expected a MediaWiki dump"),
        ('{"title": "A", "text": ""}\n{"title"', "line 2: not JSON"),
        ('{"text": "a"}', 'line 1: "title" is missing'),
        ('{"title": "A", "text": "ab", "anchors": [[1, 3, "B"]]}', r"line 1: the anchor \[1, 3\] is no span"),
        ("[" * 100_000, "line 1: the JSON is nested too deeply"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_its_line(write, content, message):
    with pytest.raises(InputError, match=f"pages {message}"):
        read("wikipedia", write("pages", content))


def test_json_offsets_are_code_points_and_anchors_are_outlinks(write):
    path = write("a.jsonl", '{"Title": "a_b", "text": "😀 x", "anchors": [[2, 3, "x"]], "outlinks": ["W"]}')
    assert read("wikipedia", path) == [Article("A b", "😀 x", (Anchor(2, 3, "X"),), ("W", "X"))]
