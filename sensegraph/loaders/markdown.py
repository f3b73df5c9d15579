"""Turns Markdown into the running text that a reader sees."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?=\w[\w -]*:)(?s:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_TITLE = re.compile(r"""^title:[ \t]*["']?(.*?)["']?[ \t]*$""", re.MULTILINE)
_TAG = re.compile(r"<!--(?s:.*?)(?:-->|\Z)|<[^<>]*>")


def plain_text(markdown: str) -> tuple[str | None, str]:
    """Returns the title, if there is one, and the text with an empty line between its blocks.

    The title is that of the front matter, or else the first heading. Blocks of code, pictures, tags and the
    addresses of links are left out.
    """
    title, blocks = None, []
    if front := _FRONT_MATTER.match(markdown):
        given = _TITLE.search(front[0])
        title, markdown = given[1] if given else None, markdown[front.end() :]
    is_heading = False
    for token in _parser().parse(markdown):
        if token.type == "html_block":
            blocks.append(" ".join(_TAG.sub(" ", token.content).split()))
        elif token.type == "inline":
            parts = (
                each.content if each.type in ("text", "code_inline") else " " * each.type.endswith("break")
                for each in token.children or ()
            )
            blocks.append("".join(parts).strip())
            title = title or (blocks[-1] if is_heading else None)
        is_heading = token.type == "heading_open"
    return title, "\n\n".join(filter(None, blocks))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Only this format should pay for the import.

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])
