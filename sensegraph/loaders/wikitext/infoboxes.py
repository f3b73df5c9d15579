"""Extracts the links from a page's infoboxes."""

import re
from collections.abc import Iterator

from sensegraph.loaders.mediawiki_site import Site
from sensegraph.loaders.wikitext import blocks
from sensegraph.loaders.wikitext.parser import links_of

_TOKEN = re.compile(
    r"\{\{(\s*+infobox)?|\}\}|\[\[([^\[\]{}|\n]*+)|\]\]|\|(?:([^\[\]{}|=]*+)=)?", re.IGNORECASE
)


def links(wikitext: str, site: Site) -> Iterator[tuple[str, str]]:
    """Yields (field name, linked title). Links in captions and footnotes are not values, and are skipped."""
    templates: list[str] = []
    blocks.without_templates(blocks.without_tags(wikitext, []), templates)
    link = links_of(site)
    for template in templates:
        # For each open template or link: what closes it, whether it is an infobox, and the field it is in.
        opened = [("", False, "")]
        for token in _TOKEN.finditer(template):
            mark, (closer, is_infobox, field) = token[0][:2], opened[-1]
            if mark == "{{":
                opened.append(("}}", bool(token[1]), "" if token[1] else field))
            elif mark == "[[":
                opened.append(("]]", False, ""))
                if field and (title := link(token[2])[0]):
                    yield field, title
            elif mark == closer:
                opened.pop()
            elif is_infobox and mark[0] == "|":
                opened[-1] = closer, True, "_".join((token[3] or "").lower().split()).rstrip("0123456789_")
