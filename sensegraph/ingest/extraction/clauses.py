"""Stands in for ReVerb: finds an English sentence's subject and object among its linked entities.

ReVerb takes a relation to be a verb, alone or followed by words that end in a preposition. This matches that
shape with word lists in place of a tagger, which works because the subject's end is known from its link.
"""

import re

from sensegraph.core.records import Anchor


def _any(words: str) -> str:
    """Returns a regular expression that matches any of the space-separated words."""
    return f"(?:{'|'.join(words.split())})"


_PREPOSITION = _any(
    "about across after against along among around as at before behind between by during for from in "
    "inside into near of off on onto outside over since through throughout to under until upon via with "
    "within"
)
_AUXILIARY = _any("is are was were has have had")
_IRREGULAR = _any(
    "became began bought brought built chose drew fell fought found gave grew held kept led left lost "
    "made met ran rose sang sold spent spoke stood taught took went won wrote"
)
_PRESENT = _any(
    "appears becomes belongs borders comes consists contains covers defines derives describes develops "
    "employs extends features flows follows holds hosts implements includes leads lies lives maintains "
    "makes offers operates originates owns plays produces provides publishes remains replaces represents "
    "requires runs sells serves shares stars succeeds supports takes teaches uses works writes"
)
_ADVERB = _any(r"also later then now first once still soon often [a-z]+ly")
_CONNECTIVE = _any(
    "and or but nor not no never that which who whom whose when where while whether if because although "
    "though unless than whereas how what it its he his him she her they their them this these those"
)
_DETERMINER = r"(?:(?:the|an?) )?"
_FILLER = rf"(?:(?!{_CONNECTIVE} )[\w'’-]+ )"

_OPENING = re.compile(rf"(?:(?i:{_PREPOSITION}|however|today|later)\b[^,]{{0,60}}, )?(?i:{_DETERMINER})")
_RELATION = re.compile(
    rf"(?: \([^()]*\))? (?:{_ADVERB} )?(?:{_AUXILIARY}|{_IRREGULAR}|{_PRESENT}|[a-z]{{2,}}ed) "
    rf"(?:{_FILLER}{{0,9}}{_PREPOSITION} |(?:(?:{_ADVERB}|{_IRREGULAR}|[a-z]{{2,}}ed) ){{0,2}}){_DETERMINER}"
)
# Anything else after the object makes it part of a longer phrase, such as "an [[American]] company".
_CLOSING = re.compile(rf"[.,;:!]| \(| (?:{_PREPOSITION}|and|which|who|where|when|while)\b")


def subject_and_object(text: str, anchors: list[Anchor]) -> tuple[Anchor, Anchor] | None:
    """Returns the anchors that are the sentence's subject and object, or None if there are none.

    The subject opens the sentence, perhaps after a phrase and a comma. The object is the first later anchor
    that a verb phrase joins to it.
    """
    for at, subject in enumerate(anchors):
        if _OPENING.fullmatch(text, 0, subject.start):
            for object in anchors[at + 1 :]:
                if (
                    object.target != subject.target
                    and _RELATION.fullmatch(text, subject.end, object.start)
                    and _CLOSING.match(text, object.end)
                ):
                    return subject, object
    return None
