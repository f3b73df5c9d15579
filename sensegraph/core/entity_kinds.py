"""The values of `Entity.kind`. An entity with a kind is not a real thing, so it is never an answer."""

import re

DISAMBIGUATION, LIST, MEDIATOR, DOCUMENT = "disambiguation", "list", "mediator", "document"

TITLES = {
    # Both Python and Cypher match whole titles against these.
    DISAMBIGUATION: r".* \((disambiguation|Begriffsklärung|homonymie|desambiguación|desambiguação|disambigua"
    r"|desambiguació|doorverwijspagina|ujednoznacznienie|rozcestník|olika betydelser|egyértelműsítő lap"
    r"|значения|значення|пояснение|توضيح|曖昧さ回避|消歧义|消歧義|동음이의)\)",
    LIST: r"(Lists? of|Liste (der|des|von|de|over)|Lista (de|di|över)|Lijst van|Llista de|Seznam|Список) .+"
    r"|Anexo:.+|.+(一覧|列表| 목록)",
}
_TITLES = {kind: re.compile(pattern) for kind, pattern in TITLES.items()}


def of_title(title: str | None) -> str | None:
    """Returns the kind that a title shows, such as "list" for "List of rivers", or else None."""
    return next((kind for kind, pattern in _TITLES.items() if title and pattern.fullmatch(title)), None)
