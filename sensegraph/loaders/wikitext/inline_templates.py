"""Lists the templates that stand for words in a sentence, with the wikitext that each gives.

A dump is read in one pass and a snapshot has no templates, so their own code cannot be run. Each entry keeps
the words and links that the author wrote, and leaves out what the template would look up or compute.
"""

import re
from functools import lru_cache, partial

from sensegraph.loaders.mediawiki_prefixes import LANGUAGES
from sensegraph.loaders.wikitext import inline_quantities as quantities
from sensegraph.loaders.wikitext.blocks import GAP
from sensegraph.loaders.wikitext.templates import Arguments, Template

_NO_TITLE = re.compile(r"[\[\]|\x7f]")
_SHIP_PREFIXES = "HMS HMAS HMCS HMNZS MS MV RMS SMS SS USAT USCGC USNS USS".split()
_ACCIDENTALS = {"flat": "♭", "b": "♭", "sharp": "♯", "#": "♯", "natural": "♮"}


def _link(title: str, words: str) -> str:
    """Returns a link, or only the words if the title holds markup, as that of a nested link would."""
    words = words or title
    return f"[[{title}|{words}]]" if title and not _NO_TITLE.search(title) else words


def _listed(*parts: str) -> str:
    return ", ".join(filter(None, map(str.strip, parts)))


def _first(arguments: Arguments) -> str:
    return arguments[1] or arguments["text"]


def _second(arguments: Arguments) -> str:
    return arguments[2] or arguments.first("text", "texte")


def _last(arguments: Arguments) -> str:
    return arguments.first("text", 3, 2)


def _foreign(arguments: Arguments, at: int) -> str:
    """Returns the text of `lang-xx` or `langx`, with its transliteration and its translation."""
    text, romanised = arguments.first("text", at), arguments.first("translit", at + 1)
    return _listed(text, romanised, arguments.first("translation", "lit", at + 2))


def _japanese(arguments: Arguments, order: tuple[int, int, int]) -> str:
    """Returns the text of `nihongo`, whose arguments are the English, the kanji, the rōmaji and two notes."""
    head, kanji, other = (arguments.first(at) for at in order)
    if not head:
        head, other = other, ""
    gloss = _listed(kanji, other, arguments.first(4, "extra"))
    return f"{head} {gloss and f'({gloss})'} {arguments.first(5, 'extra2')}".strip()


def _interlanguage_link(arguments: Arguments) -> str:
    """Returns the link of `ill` to the article on this wiki. Old dumps have the language before the title."""
    if arguments.first(1) in LANGUAGES and (title := arguments.first(2)) and title not in LANGUAGES:
        return _link(title, arguments.first("lt", 4))
    return _link(arguments.first(1), arguments.first("lt", "label"))


def _ship(arguments: Arguments, prefix: str = "") -> str:
    """Returns the link to a ship. The last argument's bits 4, 2 and 1 show the prefix, name and id."""
    at = 1 if prefix else 2
    name, number, bits = (arguments.first(at + after) for after in range(3))
    parts = prefix or arguments.first(1), name, number and f"({number})"
    shown = int(bits) if bits in ("1", "2", "3", "5", "6") else 7
    words = " ".join(part for part, bit in zip(parts, (4, 2, 1), strict=True) if part and shown & bit)
    return _link(" ".join(filter(None, parts)), number if shown == 1 else words)


def _ship_class(arguments: Arguments) -> str:
    name, ship_type, form = (arguments.first(at) for at in (1, 2, 3))
    words = {"4": f"{name} class", "5": name}.get(form, f"{name}-class {ship_type}")
    return _link(f"{name}-class {ship_type}", words)


def _date(arguments: Arguments, month_first: bool) -> str:
    return quantities.date(arguments.first(1), arguments.first(2), arguments.first(3), month_first)


def _as_of(arguments: Arguments) -> str:
    lead = "" if arguments["bare"] else "Since" if arguments["since"] else "As of"
    date = _date(arguments, arguments["df"].lower() == "us")
    parts = lead.lower() if arguments["lc"] else lead, arguments["pre"], date
    return arguments["alt"] or " ".join(filter(None, parts)) + arguments["post"]


def _quotation(arguments: Arguments) -> str:
    return f"\n{arguments.first('text', 'quote', 1)}\n"


def _named(names: dict[str, Template]) -> dict[str, Template]:
    """Returns the table with one entry for each of the names that a key separates with commas."""
    return {name: template for key, template in names.items() for name in key.split(",")}


# The other wikis copy these from English Wikipedia, under the same names.
_EVERYWHERE: dict[str, Template] = {
    "nowrap,nobr,nobreak,small,smaller,big,larger,nobold,noitalic,smallcaps,small caps,sup,sub": _first,
    "abbr,tooltip,em,strong,nihongo2,visible anchor,vanchor": _first,
    # With a language before it, the transcription only says how a name is pronounced.
    "ipa": lambda arguments: "" if arguments[2] else arguments[1],
    "lang,rtl-lang,script,color,colour": _second,
    "lang-": partial(_foreign, at=1),
    "langx": partial(_foreign, at=2),
    "transl,transliteration": _last,
    "nihongo": partial(_japanese, order=(1, 2, 3)),
    "nihongo3": partial(_japanese, order=(3, 2, 1)),
    "ill,illm,interlanguage link,interlanguage link multi": _interlanguage_link,
    "convert,cvt": partial(quantities.measurement, english=False, abbreviated=True),
    "formatnum:": lambda arguments: arguments.first(0),
    "frac,sfrac,fraction": quantities.fraction,
    "val": quantities.value,
    "chem": lambda arguments: GAP.join(arguments.numbered()),
    "quote,blockquote,cquote": _quotation,
    "ndash,en dash": "–",
    "mdash,em dash,mdashb": "—",
    "snd,spnd,snds,spaced ndash,spaced en dash": " – ",
    "nbsp,spaces,space,thinsp": " ",
    "!": "|",
    "=": "&#61;",
    "'": "&#39;",
}
_BY_LANGUAGE: dict[str, dict[str, Template]] = {
    "en": {
        "convert": partial(quantities.measurement, english=True, abbreviated=False),
        "cvt": partial(quantities.measurement, english=True, abbreviated=True),
        "formatnum:": lambda arguments: quantities.grouped(arguments.first(0)),
        "as of,asof": _as_of,
        "circa,c.,ca": lambda arguments: f"c. {' – c. '.join(arguments.numbered())}".strip(),
        "floruit,fl.": lambda arguments: f"fl. {'–'.join(arguments.numbered())}".strip(),
        "birth date,death date,start date,end date": lambda arguments: _date(arguments, not arguments["df"]),
        "oldstyledate": lambda arguments: f"{arguments.first(1)} {arguments.first(2)}",
        "us$,usd": lambda arguments: f"US${quantities.grouped(arguments.first(1))}",
        "e": lambda arguments: f"×10^{arguments.first(1)}",
        "sc,math,mvar,var,code,mono,kbd,samp,not a typo,proper name,chem2,nq,railgauge,track gauge": _first,
        "sic": lambda arguments: "".join(arguments.numbered()),
        "angbr,angle bracket,vr": lambda arguments: f"⟨{arguments[1]}⟩",
        "gloss": lambda arguments: f"&#39;{arguments[1]}&#39;",
        "lit,lit.,literally": lambda arguments: f"lit. {_listed(*arguments.numbered())}",
        "zh,lang-zh": lambda arguments: _listed(*(arguments[key] for key in (1, "c", "s", "t", "p", "l"))),
        "music": lambda arguments: _ACCIDENTALS.get(arguments.first(1), ""),
        "flag,flagcountry": lambda arguments: _link(arguments.first(1), arguments["name"]),
        "ship": _ship,
        **{prefix.lower(): partial(_ship, prefix=prefix) for prefix in _SHIP_PREFIXES},
        "sclass,sclass2,sclass-,sclass2-": _ship_class,
        "'s": "&#39;s",
        "' \"": '&#39;"',
        "\" '": '"&#39;',
        '-"': '"',
        "dot,·,middot": " · ",
        "eqm": "⇌",
    },
    "fr": {
        "langue": _second,
        "date,date-,unité,nombre,nb": lambda arguments: " ".join(arguments.numbered()[:3]),
        "citation": lambda arguments: f"« {arguments.first(1)} »",
        "lien": lambda arguments: _link(arguments.first("fr", 1, "trad"), arguments["texte"]),
    },
    "ja": {"仮リンク": _interlanguage_link},
    "zh": {
        "link-,le": lambda arguments: _link(arguments.first(1), arguments.first(3)),
        "tsl": lambda arguments: _link(arguments.first(3, 2), arguments.first(4)),
    },
}


@lru_cache(64)
def of_language(language: str) -> dict[str, Template]:
    """Returns a wiki's inline templates by name. A wiki whose language is not known gets the English ones."""
    return _named(_EVERYWHERE) | _named(_BY_LANGUAGE.get(language or "en", {}))
