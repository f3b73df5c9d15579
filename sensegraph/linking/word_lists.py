"""The English words that mention detection treats apart. All are in lower case."""

from sensegraph.text.casing import OPENERS

FUNCTION_WORDS = OPENERS | frozenset(
    """about above against all also am among and any are be because been being below between both but can
    could d did do does down each few had has have here him if into is just like ll m may me might more most
    much must my no nor not now off once one only or other our out over re s shall should since so some such
    t than them then there these those through too under until up upon us ve very was were while will without
    would yes yet your""".split()
)
"""These are never a mention on their own, unless they are written as an acronym such as "US"."""
CALENDAR = frozenset(
    """monday tuesday wednesday thursday friday saturday sunday january february march april may june july
    august september october november december jan feb aug sep sept oct nov dec""".split()
)
"""Days and months have a capital letter, but a date is not a mention."""
OFFICES = frozenset(
    """mr mrs ms dr prof professor president minister prime chancellor secretary deputy vice foreign senator
    governor mayor chairman chief general colonel lieutenant""".split()
)
"""Titles that stand before a person's name or in place of it, and name nothing themselves."""
HONORIFICS = OFFICES | frozenset(
    "miss sir dame lord lady captain judge king queen prince princess duke emperor pope archbishop".split()
)
"""Titles that are no part of the name that follows. Alone, the further ones may be names, such as "Queen"."""
POSSESSIVES = frozenset("my our your".split())
ACQUAINTANCES = frozenset(
    """sister brother mother father mum mom dad son daughter wife husband partner girlfriend boyfriend aunt
    uncle cousin niece nephew grandma grandpa grandmother grandfather granddaughter grandson baby kid friend
    buddy mate roommate flatmate neighbour neighbor colleague coworker boss manager teacher student assistant
    dog cat puppy kitten""".split()
)
"""After a possessive, one of these introduces somebody whom the writer knows: "my sister Charlotte"."""
GREETINGS = frozenset("hi hello hey dear thanks cheers regards sincerely".split())
"""One of these introduces the name of the reader or the writer: "Thanks, Jordan"."""
SHORTHAND = frozenset(
    """afaik aka asap brb btw fwiw fyi idk iirc imho imo irl lmao lol ok omg pls plz rsvp tbd tbh thx
    wtf""".split()
)
"""The abbreviations of chat and mail. Articles hardly use them, so their only known senses are namesakes."""
PARTICLES = frozenset("de du la le van von der den da di del al el bin".split())
"""These stand in lower case inside a person's name."""
