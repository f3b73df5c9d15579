"""Writes the numbers, measurements and dates that templates stand for. No unit is converted."""

import re

from sensegraph.loaders.wikitext.templates import Arguments

_MONTHS = "January February March April May June July August September October November December".split()
_NUMBER = re.compile(r"[-−+]?[0-9.][0-9.,+/e-]*")
_WHOLE_PART = re.compile(r"([-−+]?)([1-9][0-9]{3,17})(\.[0-9]*)?")
_RANGES = {
    **dict.fromkeys(("-", "–"), "–"),
    **dict.fromkeys(("x", "×", "*"), " × "),
    **dict.fromkeys(("+/-", "±"), " ± "),
    **{word + dash: f" {word} " for word in ("to", "and", "or", "by") for dash in ("", "(-)")},
    ",": ", ",
}
_SCALES = {"e3": "thousand", "e6": "million", "e9": "billion"}
_SYMBOLS = {
    **{code: f"°{code[0]}" for code in ("C", "F", "C-change", "F-change")},
    **{f"{unit}2": f"{unit}²" for unit in ("km", "m", "cm")},
    **{f"{unit}3": f"{unit}³" for unit in ("km", "m", "cm")},
    **{f"sq{unit}": f"sq {unit}" for unit in ("mi", "ft", "in")},
    "cuft": "cu ft",
}
# A name is given in the plural. Temperatures have none, because Wikipedia shows their symbols.
_NAMES = {
    "km": "kilometres",
    "m": "metres",
    "cm": "centimetres",
    "mm": "millimetres",
    "mi": "miles",
    "nmi": "nautical miles",
    "yd": "yards",
    "ft": "feet",
    "in": "inches",
    "km2": "square kilometres",
    "m2": "square metres",
    "sqmi": "square miles",
    "sqft": "square feet",
    "ha": "hectares",
    "acre": "acres",
    "m3": "cubic metres",
    "cuft": "cubic feet",
    "L": "litres",
    "oilbbl": "barrels",
    "t": "tonnes",
    "LT": "long tons",
    "ST": "short tons",
    "kg": "kilograms",
    "g": "grams",
    "lb": "pounds",
    "oz": "ounces",
    "km/h": "kilometres per hour",
    "mph": "miles per hour",
    "kn": "knots",
    "hp": "horsepower",
    "kW": "kilowatts",
}


def grouped(number: str) -> str:
    """Returns a number with commas between its thousands. Any other text is returned as it is."""
    whole = _WHOLE_PART.fullmatch(number)
    return f"{whole[1]}{int(whole[2]):,}{whole[3] or ''}" if whole else number


def measurement(arguments: Arguments, english: bool, abbreviated: bool) -> str:
    """Returns the measurement that `convert` was given, which may be a range, or feet and inches.

    Outside English, the numbers stay as they are written and the unit is its symbol.
    """
    words = arguments.numbered()
    abbreviated = arguments["abbr"] in ("on", "in") or (abbreviated and arguments["abbr"] != "off")
    is_adjective = "on" in (arguments["adj"], arguments["sing"])
    parts, at = [], 0
    while at < len(words):
        value, after = words[at], words[at + 1] if at + 1 < len(words) else ""
        parts.append(grouped(value) if english else value)
        at += 2
        if after in _RANGES:
            parts.append(_RANGES[after])
            continue
        if english and after[:2] in _SCALES:
            parts.append(f" {_SCALES[after[:2]]}")
            value, after = "", after[2:]
        if english and after in _NAMES and not (abbreviated and after != "acre"):
            name = _singular(_NAMES[after]) if is_adjective or value == "1" else _NAMES[after]
            name = re.sub(r"tre(?=s?\b)", "ter", name) if arguments["sp"] == "us" else name
            parts.append(f"-{name.replace(' ', '-')}" if is_adjective else f" {name}")
        else:
            parts.append(f" {_SYMBOLS.get(after, after)}")
        # A number with no unit after it is the precision of the result.
        if at + 1 >= len(words) or not _NUMBER.fullmatch(words[at]):
            break
        parts.append(" ")
    return "".join(parts).strip()


def fraction(arguments: Arguments) -> str:
    """Returns the text of `frac`, whose arguments are a whole part, a numerator and a denominator."""
    *before, denominator = arguments.numbered()[:3] or [""]
    return f"{' '.join(before) or '1'}⁄{denominator}" if denominator else "⁄"


def value(arguments: Arguments) -> str:
    """Returns the text of `val`: a number with its uncertainty, its power of ten and its unit."""
    number, above, below = (arguments.first(at) for at in (1, 2, 3))
    if above in _RANGES:
        above = _RANGES[above]
    elif above and not below and not above.startswith("("):
        above = f"±{above}"
    power = f"×10^{arguments['e']}" if arguments["e"] else ""
    unit, per = arguments.first("u", "ul"), arguments.first("up", "upl")
    return f"{number}{above}{below}{power} {unit}{per and '/'}{per}".strip()


def date(year: str, month: str, day: str, month_first: bool) -> str:
    """Returns a date in English. The month may be a number or a name, and it and the day may be ""."""
    if month.isdecimal() and len(month) <= 2 and 1 <= int(month) <= 12:
        month = _MONTHS[int(month) - 1]
    day = day.lstrip("0")
    return f"{month} {day}, {year}" if day and month_first else " ".join(filter(None, (day, month, year)))


def _singular(name: str) -> str:
    return re.sub(r"(?<=inch)es|s(?= per|$)", "", name).replace("feet", "foot")
