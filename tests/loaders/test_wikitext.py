import re

import pytest
from gensim.test.utils import datapath
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.wikitext import ENGLISH, agreement, pages
from sensegraph.loaders import infoboxes, wikitext
from sensegraph.loaders.mediawiki_site import Site


@pytest.mark.parametrize(
    ("marked", "text", "anchors"),
    [
        ("'''Red''' [[bus]]es", "Red buses", [("buses", "Bus")]),
        ("[[bus]]<nowiki/>es, [[bus]]Es", "buses, busEs", [("bus", "Bus")] * 2),
        ("[[Käse]]stück [[東京]]は", "Käsestück 東京は", [("Käsestück", "Käse"), ("東京", "東京")]),
        ("[[new_York#Name|the ''city'']].", "the city.", [("the city", "New York")]),
        ("[[AT&amp;T]] [[Caf%C3%A9|c]] [[#Top|up]]", "AT&T c up", [("AT&T", "AT&T"), ("c", "Café")]),
        ("A{{cite|{{x|[[B]]}}}}<ref>[[C]]</ref><!-- [[D]] --> e", "A e", []),
        ("a{{x|{{{1|{{y}}}}}|<math>}}</math>}}b {{open", "ab {{open", []),
        ("<ref name=a/>a<ref name='b'>x</REF >b<ref>c", "abc", []),
        ("[[File:x.png|thumb|A [[cat]] [http://a.b c]]]Dog [[Category:Pets]][[fr:Chien]]", "Dog", []),
        ("[[Bild:x.JPG|mini|A]][[DE:Hund]][[Category%3APets]]Dog", "Dog", []),
        ("[[:Category:Pets|pets]] [[wikt:dog|dogs]] [[Talk:Dog|talk]]", "pets dogs talk", []),
        ("[[re:publica]] [[A|b [c]]]", "re:publica b [c]", [("re:publica", "Re:publica"), ("b [c]", "A")]),
        (
            "[[Star Trek: Voyager]] &amp; [http://example.org more]",
            "Star Trek: Voyager & more",
            [("Star Trek: Voyager",) * 2],
        ),
        ("<nowiki>[[A]] {{b}}</nowiki> <math>x</math>\n{|\n|cell\n{|\n|}\nmore\n|}", "[[A]] {{b}}", []),
        ("{{start}}\n|-\n| [[cell]]\n{{end}}\nafter", "after", []),
        ("== [[A]] ==\n* one<br/>two\n: 1 < 2 > 0", "A\none two\n1 < 2 > 0", [("A", "A")]),
        ("[[Fo<!-- x -->o]] [[{{PAGENAME}} x|y]]<!-- open", "Foo y", [("Foo", "Foo")]),
        ("L'''[[Eneide]]'' è", "L'Eneide è", [("Eneide", "Eneide")]),
    ],
)
def test_wikitext_becomes_prose_with_anchors(marked, text, anchors):
    parsed = wikitext.parse(marked, Site())
    assert parsed.text == text
    assert [(text[start:end], target) for start, end, target in parsed.anchors] == anchors


def test_links_outside_the_prose_are_outlinks_unless_they_are_no_markup():
    marked = """{{a|[[Template]]}}<ref>[[Note]]<!--[[No]]--></ref>[[File:x.png|[[Caption]]]]
{|
| [[Cell]]
|}
<gallery>x.png|[[Gallery]]</gallery><nowiki>[[No]]</nowiki><math>[[No]]</math>"""
    assert wikitext.parse(marked, Site()).outlinks == {"Template", "Note", "Caption", "Cell", "Gallery"}


@pytest.mark.parametrize(
    ("marked", "kind"),
    [
        ("X may be {{Disambiguation|geo}}", "disambiguation"),
        ("{{ place_name disambiguation }}", "disambiguation"),
        ("{{Begriffsklärung}}", "disambiguation"),
        ("__DISAMBIG__", "disambiguation"),
        ("{{Set index article}}", "list"),
        ("[[X]]{{disambiguation needed}} {{about|x|y (disambiguation)}} <!-- {{dab}} -->", None),
    ],
)
def test_a_page_says_its_kind(marked, kind):
    assert wikitext.parse(marked, Site()).kind == kind


def test_an_infobox_field_has_its_links_at_any_depth_but_not_a_captions():
    marked = (
        "{{Infobox x|spouse2 = {{list|a=[[A]]|[[B|b=c]]}}|image=[[File:x.png|[[C]]]]|[[D]]}}{{y|e=[[E]]}}"
    )
    assert list(infoboxes.links(marked, Site())) == [("spouse", "A"), ("spouse", "B")]


def test_templates_past_the_nesting_limit_are_refused():
    assert wikitext.parse("{{a|" * 200 + "}}" * 200 + "b", Site()).text == "b"
    with pytest.raises(ValueError, match="nested over 200 deep"):
        wikitext.parse("{{a|" * 201 + "}}" * 201, Site())


PIECES = [
    *"[[ ]] {{ }} { } | = a '' ''' <ref> </ref> <b> <b > {| |} &amp; &#1; [ ] # : [[A]] [[A| *".split(),
    *("<br/>", "<!--", "-->", "<nowiki>", "</nowiki>"),
    *("[[File:x|", "[http://a ", "{{infobox|f=", "B c", " ", "\n", "\x01", "\x02", "1"),
]


@settings(max_examples=2000)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_markup_gives_ordered_anchors_that_hold_text(marked):
    parsed = wikitext.parse(marked, Site())
    places = [place for start, end, _ in parsed.anchors for place in (start, end)]
    assert places == sorted(places) and not re.search("[\x01-\x03\x7f]", parsed.text)
    for start, end, target in parsed.anchors:
        assert end <= len(parsed.text) and parsed.text[start:end].strip() and target in parsed.outlinks
    assert all(field and title for field, title in infoboxes.links(marked, Site()))


def test_real_pages_have_the_anchors_that_mwparserfromhell_finds():
    found, ours = agreement(pages(datapath(ENGLISH))[:40])
    assert found >= 0.99 and ours >= 0.98
