"""Resolves the `-{…}-` markup by which Chinese, Serbian and other wikis write a word in several scripts."""

import re

LANGUAGES = "ban crh gan iu kk ku mni sh shi sr tg tly uz wuu zgh zh".split()
"""The languages whose wikis have, or had, a converter. On any other wiki, the markup is plain text."""
MAX_NESTING = 10
"""How deeply MediaWiki lets the markup be nested."""

_EDGE = re.compile(r"-\{|\}-")
_VARIANT = rf"(?:{'|'.join(LANGUAGES)}|ike)(?:-[a-zA-Z]{{2,8}}){{0,2}}"
_FLAGS = re.compile(rf"(?:[\s;]|{_VARIANT}|[ADHNRT-])*+\|")
_HIDDEN = frozenset("DHNT-")
# A rule is `variant:text`, or `text=>variant:text`. A semicolon that no rule follows is part of the text.
_RULE = re.compile(rf"(?:\A|;)(?:[^;=]*+=>)?\s*+({_VARIANT})\s*+:")
_PREFERRED = ("zh", "zh-hans", "zh-hant", "zh-cn", "zh-tw")


def resolved(text: str) -> str:
    """Replaces each piece of markup by the text that it shows to a reader who has chosen no variant."""
    if "-{" not in text:
        return text
    opened: list[list[str]] = [[]]
    done = 0
    for edge in _EDGE.finditer(text):
        if edge[0] == "-{" and len(opened) <= MAX_NESTING:
            opened[-1].append(text[done : edge.start()])
            opened.append([])
        elif edge[0] == "}-" and len(opened) > 1:
            held = "".join([*opened.pop(), text[done : edge.start()]])
            opened[-1].append(_shown(held))
        else:
            continue
        done = edge.end()
    return "-{".join(map("".join, opened)) + text[done:]


def _shown(held: str) -> str:
    if flags := _FLAGS.match(held):
        held, names = held[flags.end() :], {flag.strip() for flag in flags[0][:-1].split(";")}
        if "R" in names:
            return held
        if names & _HIDDEN and not ("A" in names and "H" not in names):
            return ""
    before, *rules = _RULE.split(held)
    if before or not rules:
        return held
    texts = dict(zip(map(str.lower, rules[::2]), rules[1::2], strict=True))
    chosen = next((texts[variant] for variant in _PREFERRED if variant in texts), rules[1]).strip()
    # The last rule may end with a semicolon, and so may an entity.
    return chosen if re.search(r"&#?\w{1,32};\Z", chosen) else chosen.removesuffix(";").rstrip()
