"""Matches the code that `--language` gives with the tags of labels, and with a Wikipedia."""

from functools import lru_cache
from typing import NamedTuple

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


class Language(NamedTuple):
    """A language, with the codes by which files refer to it. `parse_language` makes one."""

    tags: tuple[str, ...]
    """The tags of its labels, best first: "en-gb" and then "en"."""
    wikis: tuple[str, ...]
    """The codes that its Wikipedia may have, as a subdomain or in a site id."""
    base: str
    """The code that it shares with its other regions and scripts."""


@lru_cache(1 << 12)
def parse_language(code: str) -> Language:
    """Returns the language of a tag, a locale or a Wikipedia's subdomain, such as "pt_BR" or "zh-yue"."""
    code = code.strip().lower().replace("_", "-").partition(".")[0]
    tags = ["-".join(code.split("-")[:_MOST_SUBTAGS])]
    tags.append(_SCRIPTS.get(code, tags[0]))
    while tags[-1] not in _SYNONYMS and "-" in tags[-1]:
        tags.append(tags[-1].rpartition("-")[0])
    group = _SYNONYMS.get(tags[-1], (tags[-1],))
    base = _BROADER.get(group[0], group[0])
    wikis = tuple(dict.fromkeys((*tags, *group)))
    return Language(tuple(dict.fromkeys((*wikis, base))), wikis, base)


@lru_cache(1 << 12)
def rank(language: Language, tag: str) -> Rank | None:
    """Returns how well a label with this tag serves as a name, or None if it is in another language.

    After the language's own tags come `mul`, which is Wikidata's tag for a name that all languages share,
    then no tag, and then the language's other regions and scripts in alphabetical order.
    """
    tag, preferred = tag.lower(), (*language.tags, "mul", "")
    if tag in preferred:
        return preferred.index(tag), ""
    return (len(preferred), tag) if parse_language(tag).base == language.base else None
