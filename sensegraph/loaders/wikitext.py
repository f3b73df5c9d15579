"""Wikitext to running text, anchors, outlinks and infobox links.

This walks mwparserfromhell's tokens and builds no tree, which is where most of that library's time goes.
"""

import html
import re
from dataclasses import dataclass, field

from mwparserfromhell.parser import CTokenizer, tokens

from sensegraph.loaders.mediawiki_site import Site
from sensegraph.records import Anchor

# What these tags hold is not the article's prose. Links inside them are still outlinks.
_HIDDEN_TAGS = frozenset(
    "ref references table gallery imagemap timeline math chem ce score graph hiero source syntaxhighlight "
    "pre includeonly templatedata mapframe inputbox".split()
)
_INLINE_MARKUP = re.compile(r"'{2,}|__[A-Z]+__")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_SPACES = re.compile(r"[ \t]+")
_LINE_BREAKS = re.compile(r" ?\n\s*")
_LETTERS = re.compile(r"[^\W\d_]+")
_FIRST_UNSPACED_SCRIPT = "\u0e00"
_CLOSING = frozenset(
    (
        tokens.TemplateClose,
        tokens.ArgumentClose,
        tokens.ExternalLinkClose,
        tokens.HeadingEnd,
        tokens.CommentEnd,
        tokens.TagCloseClose,
        tokens.TagCloseSelfclose,
    )
)


@dataclass
class ParsedPage:
    text: str
    anchors: list[Anchor]
    outlinks: set[str]
    infobox_links: list[tuple[str, str]]
    """Each field's name, and a title that it links to."""


@dataclass(slots=True)
class _Open:
    """Markup that has begun and not ended. Its `head` is a link's target, or a tag's or template's name."""

    kind: type
    was_visible: bool
    visible: bool = False
    head: str = ""
    in_head: bool = True
    start: int = 0
    infobox: bool = False
    parameter: str = ""


@dataclass
class _Walk:
    site: Site
    parts: list[str] = field(default_factory=list)
    length: int = 0
    anchors: list[Anchor] = field(default_factory=list)
    outlinks: set[str] = field(default_factory=set)
    infobox_links: list[tuple[str, str]] = field(default_factory=list)
    stack: list[_Open] = field(default_factory=lambda: [_Open(object, True, True, in_head=False)])

    def take(self, token: tokens.Token) -> None:
        kind, top = type(token), self.stack[-1]
        if kind is tokens.Text:
            self._text(token["text"])
        elif kind is tokens.WikilinkSeparator:
            top.in_head, top.visible = False, top.was_visible and self.site.is_shown(top.head)
        elif kind is tokens.WikilinkClose:
            self._close_link()
        elif kind is tokens.TemplateParamSeparator:
            if top.in_head and not top.parameter:
                top.infobox |= top.head.strip().lower().startswith("infobox")
            top.head, top.in_head, top.parameter = "", True, " "
        elif kind is tokens.TemplateParamEquals:
            top.in_head, top.parameter = False, top.head
        elif kind is tokens.ExternalLinkSeparator:
            top.in_head, top.visible = False, top.was_visible
        elif kind is tokens.TagAttrStart:
            top.in_head = False
        elif kind is tokens.TagCloseOpen:
            top.in_head, top.visible = False, top.was_visible and top.head.lower() not in _HIDDEN_TAGS
        elif kind is tokens.TagOpenClose:
            top.visible = False
        elif kind in (tokens.HTMLEntityNumeric, tokens.HTMLEntityHex):
            top.head += token.get("char", "#")
        elif kind is tokens.HTMLEntityEnd:
            self._text(html.unescape(f"&{self.stack.pop().head};"))
        elif kind in _CLOSING:
            if self.stack.pop().head.lower() == "br" and kind is tokens.TagCloseSelfclose:
                self._text(" ")
        elif kind not in (tokens.ArgumentSeparator, tokens.TagAttrEquals, tokens.TagAttrQuote):
            self.stack.append(_Open(kind, top.visible, start=self.length))

    def _text(self, text: str) -> None:
        top = self.stack[-1]
        if top.in_head:
            top.head += text
        elif top.visible:
            self._extend_anchor(text)
            self._write(text)

    def _write(self, text: str) -> None:
        text = _LINE_BREAKS.sub("\n", _SPACES.sub(" ", _INLINE_MARKUP.sub("", text)))
        last = self.parts[-1][-1] if self.parts else "\n"
        if last in " \n":
            text = text.lstrip(" \n" if last == "\n" else " ")
        if text:
            self.parts.append(text)
            self.length += len(text)

    def _extend_anchor(self, text: str) -> None:
        """`[[bus]]es` is one anchor."""
        if self.anchors and self.anchors[-1].end == self.length:
            trail = _LETTERS.match(text)
            if trail and trail[0].islower() and max(trail[0]) < _FIRST_UNSPACED_SCRIPT:
                self.anchors[-1] = self.anchors[-1]._replace(end=self.length + len(trail[0]))

    def _close_link(self) -> None:
        link = self.stack.pop()
        if link.in_head and link.was_visible and self.site.is_shown(link.head):
            self._write(link.head.lstrip(": "))
        title = self.site.article_title(link.head)
        if title is None:
            return
        self.outlinks.add(title)
        if self.length > link.start and not (self.anchors and self.anchors[-1].end > link.start):
            self.anchors.append(Anchor(link.start, self.length, title))
        for markup in reversed(self.stack):
            if markup.kind is tokens.WikilinkOpen or markup.head.lower() == "ref":
                break  # A caption or a footnote is not the field's value.
            if markup.infobox:
                if name := "_".join(markup.parameter.lower().split()).rstrip("0123456789_"):
                    self.infobox_links.append((name, title))
                break


def parse(wikitext: str, site: Site) -> ParsedPage:
    walk = _Walk(site)
    # As in MediaWiki, comments go first: one may stand inside a link or a template's name.
    for token in CTokenizer().tokenize(_COMMENT.sub("", wikitext), 0, True):
        walk.take(token)
    text = "".join(walk.parts).rstrip()
    anchors = [trimmed for anchor in walk.anchors if (trimmed := _trimmed(anchor, text))]
    return ParsedPage(text, anchors, walk.outlinks, walk.infobox_links)


def _trimmed(anchor: Anchor, text: str) -> Anchor | None:
    phrase = text[anchor.start : anchor.end]
    start = anchor.start + len(phrase) - len(phrase.lstrip())
    return Anchor(start, start + len(phrase.strip()), anchor.target) if phrase.strip() else None
