"""Knows the templates by which a page marks itself as a disambiguation page or a list.

A name counts only on the wikis that use it so, since `dp` or `пояснение` is another template elsewhere.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from sensegraph.core.entity_kinds import DISAMBIGUATION, LIST

_SUBJECTS = (
    "airport|biology|call sign|case ?law|chemistry|chinese title|church|genus|hospital|human name|hurricane"
    "|hurricane season|letter|letter[-–]number combination|mathematical|mathematics|military unit|music"
    "|number|opus number|personal name|phonetics|place name|road|school|species|species latin name"
    "|species latin name abbreviation|station|synagogue|taxonomic authorit(?:y|ies)|taxonomy|woo number"
)
_INDEXED = (
    "chemistry|chemistry set|enzyme|lake|locomotive|media|media set|molecular formula|mountain|river|road"
    "|ship|sport|storm"
)
# These are English Wikipedia's, from which the other wikis copy.
_EVERYWHERE = {
    DISAMBIGUATION: (
        rf"(?:(?:{_SUBJECTS}) )?disambig(?:uation)?(?:[ -]cleanup)?|disamb|disambiguation page|geodis"
        "|hndis(?:-cleanup)?|numberdis|mil-unit-dis(?:ambig)?|letter-?numbercomb(?:disambig|inationdisambiguation)"
        "|(?:callsign|hospital|road|school)dis|(?:chem|geo|hn|latinname|num|specieslatinname)disambig"
        "|disambig-(?:chinese-char-title|plants)|disambiggeo"
    ),
    LIST: (
        rf"set[ -]?index(?: article)?|(?:{_INDEXED}) ?index|molform(?:index|disambig)|surname|given name"
        "|molecular formula disambiguation|(?:animal|fungus|plant) common name|list of lists"
    ),
}
_BY_LANGUAGE = {
    DISAMBIGUATION: {
        "af": "dubbelsinnig",
        "ar arz": "توضيح",
        "ast": "dixebra",
        "az": "dəqiqləşdirmə",
        "be be-tarask be-x-old": "неадназначнась?ць",
        "bg": "пояснение",
        "bn": "দ্ব্যর্থতা নিরসন",
        "bs": "čvor",
        "ca": "desambiguació",
        "ceb": "giklaro",
        "cs": "rozcestník(?: - .+)?",
        "cy": "gwahaniaethu",
        "da": "flertydig",
        "de als gsw pdc": "begriffsklärung",
        "el": "αποσαφήνιση",
        "en": "dab|dbig|disam|(?:bio-|geo|hn|human name |math ?|num|school|station )dab|begriffsklärung",
        "eo": "apartigilo",
        "es": "desambiguación|desambig",
        "et": "täpsustuslehekülg|täpsustus",
        "eu": "argipen",
        "fa": "ابهام\u200c?زدایی",
        "fi": "täsmennyssivu",
        "fr lb": "homonymie",
        "gl": "homónimos",
        "he": "פירושונים",
        "hi": "बहुविकल्पी शब्द",
        "hr": "razdvojba",
        "hu": "egyért",
        "hy": "բազմիմաստություն",
        "id": "disambiguasi",
        "is": "aðgreining",
        "it scn": "disambigua",
        "ja": "aimai|曖昧さ回避|人名の曖昧さ回避|地名の曖昧さ回避",
        "ka": "მრავალმნიშვნელოვანი",
        "kk": "айрық",
        "ko": "동음이의|동명이인",
        "la": "discretiva",
        "lt": "nuorodinis",
        "ltg": "zeimeibu škiršona",
        "lv": "nozīmju atdalīšana",
        "mk": "појаснување",
        "ms": "nyahkekaburan",
        "no nb": "peker|pekerside|flertydig",
        "nl vls zea srn": "dp|dpintro|doorverwijspagina",
        "nn": "fleirtyding|peikar",
        "pl": "ujednoznacznienie",
        "pt nov": "desambiguação|desambig",
        "ro": "dezambiguizare",
        "ru": "неоднозначность|многозначность",
        "sh": "razvrstavanje",
        "sk": "rozlišovacia stránka",
        "sl": "razločitev",
        "sq": "kthjellim",
        "sr": "вишезначна одредница",
        "sv": "förgrening",
        "ta": "பக்கவழி நெறிப்படுத்தல்",
        "th": "แก้ความกำกวม",
        "tr gag": r"anlam ayrımı?|.+ \(anlam ayrımı\)",
        "uk": "неоднозначність",
        "ur": "ضد ابہام",
        "vi": "trang định hướng",
        "war": "pansayod",
        "yue zh-yue": "搞清楚",
        "zh lzh zh-classical wuu": "消歧[义義]",
    },
    LIST: {"en": "sia|surnames|nickname|forename|first name"},
}
_SHORT = 3
"""If the wiki's language is not known, a name of this length or less counts only if it is English."""


def kind(names: Iterable[str], language: str) -> str | None:
    """Returns the kind that a page's templates give it, or None. Their names must be in lower case."""
    kinds = {_kind(name, language) for name in names}
    return next((each for each in (DISAMBIGUATION, LIST) if each in kinds), None)


@lru_cache(1 << 14)
def _kind(name: str, language: str) -> str | None:
    patterns = _patterns(language or ("en" if len(name) <= _SHORT and name.isascii() else ""))
    return next((each for each, pattern in patterns.items() if pattern.fullmatch(name)), None)


@lru_cache(64)
def _patterns(language: str) -> dict[str, re.Pattern[str]]:
    """Returns the names of each kind on a wiki in this language, or on any wiki if none is given."""
    patterns = {}
    for each, local in _BY_LANGUAGE.items():
        own = [names for codes, names in local.items() if not language or language in codes.split()]
        patterns[each] = re.compile("|".join([_EVERYWHERE[each], *own]))
    return patterns
