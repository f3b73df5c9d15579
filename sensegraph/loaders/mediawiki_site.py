"""Which of a wiki's links lead to articles."""

import re
from dataclasses import dataclass

from sensegraph import keys

# Every wiki knows these names beside its own.
_CANONICAL_NAMESPACES = frozenset(
    "media,special,talk,user,user talk,project,project talk,wikipedia,wikipedia talk,wp,wt,file,file talk,"
    "image,image talk,mediawiki,mediawiki talk,template,template talk,help,help talk,category,"
    "category talk,portal,module,draft".split(",")
)
_OTHER_WIKIS = frozenset(
    "w,wikt,wiktionary,s,wikisource,q,wikiquote,b,wikibooks,n,wikinews,v,wikiversity,voy,wikivoyage,c,commons,"
    "m,meta,mw,d,wikidata,species,wikispecies,wmf,foundation,incubator,doi,hdl,arxiv,http,https".split(",")
)
# Matched as written: editors write `de:`, and titles such as "CSI: Miami" start with a capital.
_LANGUAGE = re.compile(r"simple|[a-z]{2,3}(-[a-z]+)*")
_ILLEGAL = re.compile(r"[<>\[\]{}|\n]")


@dataclass(frozen=True)
class Site:
    namespaces: frozenset[str] = frozenset()
    """Local names, in lower case."""
    capitalises: bool = True

    def article_title(self, target: str) -> str | None:
        """None for a link to another namespace or wiki, to a section of the same page, or to nowhere."""
        if _ILLEGAL.search(target) or self._prefix(target.lstrip(": ")):
            return None
        try:
            return keys.title(target, self.capitalises)
        except ValueError:
            return None

    def is_shown(self, target: str) -> bool:
        """Images, categories and language links leave no words in the text, unless a colon leads."""
        prefix = self._prefix(target)
        return prefix is None or prefix in _OTHER_WIKIS or prefix in ("wikipedia", "wp", "help")

    def in_namespace(self, title: str) -> bool:
        return self._prefix(title) in self.namespaces

    def _prefix(self, target: str) -> str | None:
        written, colon, _ = target.partition(":")
        prefix = written.replace("_", " ").strip().lower()
        known = prefix in self.namespaces or prefix in _CANONICAL_NAMESPACES or prefix in _OTHER_WIKIS
        return prefix if colon and (known or _LANGUAGE.fullmatch(written.strip())) else None
