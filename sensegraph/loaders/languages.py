"""Matches the code that `--language` gives with the tags of labels, and with a Wikipedia."""

from functools import lru_cache

# Each group is one language. Wikipedia's subdomains and site ids are older than the standard tags, and
# Wikidata's RDF and Freebase have further spellings.
_SYNONYMS = {
    code: group
    for group in (
        ("no", "nb"),
        ("simple", "en-simple", "en-x-simple"),
        ("gsw", "als"),
        ("sgs", "bat-smg"),
        ("be-tarask", "be-x-old"),
        ("bho", "bh"),
        ("cbk", "cbk-zam", "cbk-x-zam"),
        ("egl", "eml"),
        ("vro", "fiu-vro"),
        ("he", "iw"),
        ("map-bms", "jv-x-bms"),
        ("nds-nl",),
        ("nrm", "nrf", "fr-x-nrm"),
        ("rup", "roa-rup"),
        ("roa-tara", "it-x-tara", "nap-x-tara"),
        ("tl", "fil"),
        ("lzh", "zh-classical"),
        ("nan", "zh-min-nan"),
        ("yue", "zh-yue"),
    )
    for code in group
}
# These have a Wikipedia of their own, and are forms of a language that has one too.
_BROADER = {"simple": "en", "be-tarask": "be", "nds-nl": "nds"}
# These imply a script, under whose tag a label may stand.
_SCRIPTS = {f"zh-{region}": f"zh-hans-{region}" for region in ("cn", "my", "sg")} | {
    f"zh-{region}": f"zh-hant-{region}" for region in ("hk", "mo", "tw")
}
_MOST_SUBTAGS = 8

Rank = tuple[int, str]
"""How well a label's tag fits a language. The lowest rank is the best."""
BEST: Rank = (0, "")


@lru_cache(1 << 12)
def wikis(language: str) -> tuple[str, ...]:
    """Returns the codes that a language's Wikipedia may have as a subdomain or in a site id, best first.

    The language is a tag, a locale or a subdomain: "pt_BR" gives "pt-br" and "pt", and "nb" gives "no" too.
    """
    code = language.strip().lower().replace("_", "-").partition(".")[0]
    codes = ["-".join(code.split("-")[:_MOST_SUBTAGS])]
    codes.append(_SCRIPTS.get(code, codes[0]))
    while codes[-1] not in _SYNONYMS and "-" in codes[-1]:
        codes.append(codes[-1].rpartition("-")[0])
    return tuple(dict.fromkeys((*codes, *_SYNONYMS.get(codes[-1], ()))))


@lru_cache(1 << 12)
def rank(language: str, tag: str) -> Rank | None:
    """Returns how well a label with this tag serves as a name, or None if it is in another language.

    After the language's own tags come `mul`, which is Wikidata's tag for a name that all languages share,
    then no tag, and then the language's other regions and scripts in alphabetical order.
    """
    tag, preferred = tag.lower(), (*wikis(language), _base(language), "mul", "")
    if tag in preferred:
        return preferred.index(tag), ""
    return (len(preferred), tag) if _base(tag) == _base(language) else None


def _base(language: str) -> str:
    """Returns the one code that a language shares with its other regions, scripts and spellings."""
    widest = wikis(language)[-1]
    code = _SYNONYMS.get(widest, (widest,))[0]
    return _BROADER.get(code, code)
