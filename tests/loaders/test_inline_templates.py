import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensegraph.loaders import wikitext
from sensegraph.loaders.mediawiki_site import site_of
from sensegraph.loaders.wikitext import inline_templates


def parse(marked, language="en"):
    parsed = wikitext.parse(marked, site_of("", language))
    return parsed.text, [(parsed.text[start:end], target) for start, end, target in parsed.anchors]


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        ("{{convert|12|km|mi}}", "12 kilometres"),
        ("{{Convert| 1300 |mi|km|0|abbr=on}}", "1,300 mi"),
        ("{{convert|1|ft|2}} {{convert|1|in}} {{convert|1|mph}}", "1 foot 1 inch 1 mile per hour"),
        ("{{convert|6|ft|2|in|m}}", "6 feet 2 inches"),
        ("{{convert|2|to|5|km2|sp=us}} {{cvt|2|-|5|km2}}", "2 to 5 square kilometers 2–5 km²"),
        ("a {{convert|5|mi|adj=on}} walk at {{convert|-2|C|F}}", "a 5-mile walk at -2 °C"),
        ("{{convert|3|e6acre|ha}} {{convert|4|furlong}}", "3 million acres 4 furlong"),
        ("{{formatnum:4200}} {{FORMATNUM: 1234567.891 }} {{formatnum:many}}", "4,200 1,234,567.891 many"),
        ("{{frac|2}} {{frac|3|4}} {{frac|1|3|4}}", "1⁄2 3⁄4 1 3⁄4"),
        ("{{val|6.2|0.1|e=18|u=m|up=s}} {{val|1.008|(7)}}", "6.2±0.1×10^18 m/s 1.008(7)"),
        ("{{as of|2014}}, {{As of|2014|5|03|lc=y}}", "As of 2014, as of 3 May 2014"),
        ("{{as of|2014|5|3|df=US}} {{circa|1900}} {{c.}} 5", "As of May 3, 2014 c. 1900 c. 5"),
        ("{{lang|fr|Lac Vert|italic=no}} {{lang-de|link=no|See}}", "Lac Vert See"),
        ("{{langx|ru|озеро|ozero|lake}} {{transl|ar|ALA|bahr}}", "озеро, ozero, lake bahr"),
        ("{{Nihongo|'''Green Kiln'''|緑窯}} {{nihongo||窯|kama}}", "Green Kiln (緑窯) kama (窯)"),
        ("{{nihongo|kiln|窯|kama}} {{nihongo3|kiln|窯|kama}}", "kiln (窯, kama) kama (窯, kiln)"),
        ("1{{ndash}}2{{snd}}a{{nbsp}}b{{mdash}}c", "1–2 – a b—c"),
        ("''Emma''{{'s}} ''{{lang|fr|''oui''}}''", "Emma's oui"),
        ("{{nowrap|1=a = b}} {{nowrap|c{{=}}d}} {{nowrap|e=f}}", "a = b c=d"),
        ("{{chem|H|2|O}} {{IPA|/a/}} {{IPA|fr|lak}}", "H2O /a/"),
        ("said:{{quote|text=Go.|author=Ada}}Then", "said:\nGo.\nThen"),
        ("{{small|a{{cn|date=May}}<ref>b|c</ref>{{{1|d}}} <nowiki>|</nowiki>}}", "a |"),
        ("{{cite web|title={{lang|fr|Lac}}}}", ""),
    ],
)
def test_an_inline_template_keeps_its_words(marked, text):
    assert parse(marked) == (text, [])


@pytest.mark.parametrize(
    ("marked", "text", "anchors"),
    [
        ("{{nowrap|[[Oak Town]]}}s", "Oak Towns", [("Oak Town", "Oak Town")]),
        ("{{small|{{lang|fr|le [[Lake|lac=eau]]}}}}", "le lac=eau", [("lac=eau", "Lake")]),
        ("[[Lake|{{lang|fr|lac}}]] [[A{{ndash}}B]]", "lac A–B", [("lac", "Lake"), ("A–B", "A–B")]),
        ("{{ill|Green Lake|fr|Lac Vert}}", "Green Lake", [("Green Lake", "Green Lake")]),
        ("{{ill|Green Lake|fr|lt=the lake}}", "the lake", [("the lake", "Green Lake")]),
        ("{{ill|fr|Green Lake|Lac Vert}}", "Green Lake", [("Green Lake", "Green Lake")]),
        ("{{USS|Oak|CV-1}}", "USS Oak (CV-1)", [("USS Oak (CV-1)", "USS Oak (CV-1)")]),
        ("{{HMS|Oak|22|6}} {{MV|Elm||2}}", "HMS Oak Elm", [("HMS Oak", "HMS Oak (22)"), ("Elm", "MV Elm")]),
        ("{{ship|French ship|Orme|1790|1}}", "1790", [("1790", "French ship Orme (1790)")]),
        ("{{sclass|Oak|sloop}}", "Oak-class sloop", [("Oak-class sloop", "Oak-class sloop")]),
        ("{{flag|Peru}}", "Peru", [("Peru", "Peru")]),
    ],
)
def test_an_inline_template_keeps_its_links(marked, text, anchors):
    assert parse(marked) == (text, anchors)


def test_english_words_and_names_stay_out_of_other_wikis():
    assert parse("{{convert|1200|km}} {{formatnum:4200}} {{as of|2014}}{{SS|a}}", "de") == (
        "1200 km 4200",
        [],
    )
    assert parse("{{unité|12|km}} {{lien|fr=Lac|texte=lac}}", "fr") == ("12 km lac", [("lac", "Lac")])
    assert parse("{{仮リンク|緑湖|en|Green Lake}}", "ja") == ("緑湖", [("緑湖", "緑湖")])
    assert parse("{{link-en|绿湖|Green Lake}}", "zh") == ("绿湖", [("绿湖", "绿湖")])


@given(st.lists(st.sampled_from(["nowrap|", "lang|fr|", "small|1=", "nihongo|", "transl|ar|"]), max_size=20))
def test_a_link_survives_any_nesting_of_templates_that_only_style_it(names):
    marked = "".join("{{" + name for name in names) + "[[Lake|lac]]" + "}}" * len(names)
    assert parse(f"le {marked}.") == ("le lac.", [("lac", "Lake")])


@pytest.mark.parametrize("language", ["en", "fr", "ja", "zh"])
def test_no_template_multiplies_its_text_by_being_nested(language):
    for name in inline_templates.of_language(language):
        for before in ("", "1|", "1|2|"):
            assert len(parse(f"{{{{{name}|{before}" * 20 + "x" * 100 + "}}" * 20, language)[0]) < 1000


@given(
    st.sampled_from(sorted(inline_templates.of_language("en"))),
    st.lists(st.sampled_from(["", "0", "13", "²", "9" * 5000, "to", "km", "e6", "fr", "2=", "²=a", "[[A]]"])),
)
def test_any_arguments_leave_the_text_around_a_template(name, arguments):
    text, _ = parse(f"before {{{{{'|'.join([name, *arguments])}}}}} after")
    assert text.startswith("before") and text.endswith("after") and "{" not in text


@pytest.mark.parametrize(
    "piece",
    [
        "{{nowrap|a}}",
        "{{nowrap|",
        "|",
        "|1|to",
        "=",
        "[[",
        "{{{",
        "-{",
        "-{;",
        "-{zh-",
        ";a",
        " (<ref/>",
        "<maplink ",
    ],
)
def test_hostile_markup_takes_linear_time(piece):
    def seconds(count):
        marked, start = "-{ {{convert|" + piece * count + "}}" + piece * count + "}-", time.process_time()
        wikitext.parse(marked, site_of("", ""))
        return time.process_time() - start

    # One try may include a full garbage collection, which takes longer than the parsing.
    assert any(seconds(20_000) < 30 * seconds(2_000) + 0.1 for _ in range(2))
