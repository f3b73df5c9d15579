"""What reading a question needs to know of English: stems, function words and the forms of verbs."""

from functools import lru_cache

import Stemmer

QUESTION_WORDS = frozenset("what which who whom whose where when why how".split())
FORMS_OF_BE = frozenset("am is are was were be been being".split())
FORMS_OF_HAVE = frozenset("has have had having".split())
PREPOSITIONS = frozenset(
    "about across after against along among around as at before between by during for from in inside into of "
    "off on onto out over through to under up upon with within".split()
)
FUNCTION_WORDS = (
    QUESTION_WORDS
    | FORMS_OF_BE
    | FORMS_OF_HAVE
    | PREPOSITIONS
    | frozenset(
        """a an the this that these those some any all each every one ones both other another such and or but
        if than then so not no also too very just ever still now there here do does did done doing can could
        will would shall should may might must get gets got i me my we us our you your he him his she her it
        its they them their s t d ll re ve please tell give list name names named called known exactly
        actually really currently usually mainly mostly typically generally primarily once famous notable well
        example examples considered hey hi hello ok okay thanks today nowadays""".split()
    )
)
"""Words that say little of which relation is meant. They include the courtesies of a request."""

_IRREGULAR = """
become became, begin began begun, break broke broken, bring brought, build built, buy bought,
choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen,
feed fed, fight fought, fly flew flown, get got, give gave given, go went gone goes, grow grew grown,
hang hung, hold held, keep kept, know knew known, lay laid, lead led, leave left, lose lost, make made,
meet met, oversee oversaw overseen, pay paid, rise rose risen, run ran, see saw seen, sell sold,
send sent, shoot shot, show shown, sing sang sung, sit sat, speak spoke spoken, spend spent, stand stood,
take took taken, teach taught, wear wore worn, win won, write wrote written
"""
_BASES = {form: base for base, *forms in map(str.split, _IRREGULAR.split(",")) for form in forms}
_OTHER_PARTICIPLES = frozenset("born found put run set cut".split())
_UNSTEMMED = frozenset("university universe national organization organisation".split())
"""The stemmer would confuse these with words of another meaning, such as "organ"."""


@lru_cache(1 << 16)
def stem(word: str) -> str:
    """Returns the Snowball stem of a word in lower case. "Wrote", "written" and "writes" have the same."""
    singular = word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
    if singular in _UNSTEMMED:
        return singular
    # A stemmer must not be shared between threads, and a new one costs about a microsecond.
    stemmed: str = Stemmer.Stemmer("english", 0).stemWord(
        "be" if word in FORMS_OF_BE else _BASES.get(word, word)
    )
    return stemmed


def is_participle(word: str) -> bool:
    """Says whether the word looks like a past participle or a past tense, such as "owned" or "built"."""
    return (word.endswith("ed") and len(word) > 3) or word in _BASES or word in _OTHER_PARTICIPLES


def root(word: str) -> str | None:
    """Returns the stem of the verb in a noun such as "reviewer" or "inhibitors", or None if it has none."""
    singular = word.removesuffix("s")
    return stem(singular[:-2] + "ing") if len(singular) > 6 and singular.endswith(("er", "or")) else None
