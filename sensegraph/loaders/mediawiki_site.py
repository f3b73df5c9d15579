"""Decides which of a wiki's links lead to articles."""

import re
from dataclasses import dataclass
from functools import lru_cache

from sensegraph.core import keys

# Every wiki knows these names beside its own.
_EMBEDDED = frozenset(("file", "image", "category"))
_CANONICAL_NAMESPACES = _EMBEDDED | frozenset(
    "media,special,talk,user,user talk,project,project talk,wikipedia,wikipedia talk,wp,wt,file talk,"
    "image talk,mediawiki,mediawiki talk,template,template talk,help,help talk,"
    "category talk,portal,module,draft".split(",")
)
_OTHER_WIKIS = frozenset(
    "w wikt wiktionary s wikisource q wikiquote b wikibooks n wikinews v wikiversity voy wikivoyage c "
    "commons m meta metawikimedia mw d wikidata species wikispecies wmf foundation incubator oldwikisource "
    "phab bugzilla doi hdl arxiv issn rfc google imdbname imdbtitle iarchive wikia http https".split()
)
_LANGUAGES = frozenset(
    """aa ab ace ady af ak als alt am ami an ang ann anp ar arc ary arz as ast atj av avk awa ay az azb ba ban
    bar bat-smg bbc bcl bdr be be-tarask be-x-old bew bg bh bi bjn blk bm bn bo bpy br bs btm bug bxr ca
    cbk-zam cdo ce ceb ch cho chr chy ckb co cr crh cs csb cu cv cy da dag de dga din diq dsb dtp dty dv dz ee
    el eml en eo es et eu ext fa fat ff fi fiu-vro fj fo fon fr frp frr fur fy ga gag gan gcr gd gl glk gn gom
    gor got gpe gsw gu guc gur guw gv ha hak haw he hi hif ho hr hsb ht hu hy hyw hz ia iba id ie ig igl ii ik
    ilo inh io is it iu ja jam jbo jv ka kaa kab kbd kbp kcg kg kge ki kj kk kl km kn knc ko koi kr krc ks ksh
    ku kus kv kw ky la lad lb lbe lez lfn lg li lij lld lmo ln lo lrc lt ltg lv lzh mad mai map-bms mdf mg mh
    mhr mi min mk ml mn mni mnw mo mos mr mrj ms mt mus mwl my myv mzn na nah nan nap nb nds nds-nl ne new ng
    nia nl nn no nov nqo nr nrm nso nup nv ny oc olo om or os pa pag pam pap pcd pcm pdc pfl pi pih pl pms pnb
    pnt ps pt pwn qu rki rm rmy rn ro roa-rup roa-tara rsk ru rue rup rw sa sah sat sc scn sco sd se sg sgs sh
    shi shn si simple sk skr sl sm smn sn so sq sr srn ss st stq su sv sw syl szl szy ta tay tcy tdd te tet tg
    th ti tig tk tl tly tn to tpi tr trv ts tt tum tw ty tyv udm ug uk ur uz ve vec vep vi vls vo vro wa war
    wo wuu xal xh xmf yi yo yue za zea zgh zh zh-classical zh-cn zh-min-nan zh-tw zh-yue zu""".split()
)
_DOTTED_I = ("az", "gag", "kaa", "tr")
_DATABASE = re.compile(r"([a-z_]{2,12}?)wik(i|tionary|ibooks|inews|iquote|isource|iversity|ivoyage)")
_ILLEGAL = re.compile(r"[<>\[\]{}|\n\x7f]")
# A dump does not list a namespace's aliases, such as German's Bild.
_FILE = re.compile(r"\.(?:jpe?g|png|gif|svg|tiff?|webp|og[gav]|webm|wav|mid|djvu|pdf)$", re.IGNORECASE)


@dataclass(frozen=True)
class Site:
    """A wiki's rules for titles, as the <siteinfo> element of its dump gives them."""

    namespaces: frozenset[str] = frozenset()
    """The wiki's own names for its namespaces, in lower case."""
    capitalises: bool = True
    """Whether the first letter of a title is always upper case."""
    embedded: frozenset[str] = frozenset()
    """The wiki's own names for the file and category namespaces."""
    language: str = ""
    """The code of the wiki's language, such as "nb", or "" if it is not known."""
    subdomain: str = ""
    """The code by which Wikimedia knows the wiki, such as "no" or "simple"."""

    def title(self, written: str) -> str:
        """Returns the title as this wiki stores it. Raises ValueError if it is not valid."""
        if self.language in _DOTTED_I and self.capitalises:
            title = keys.title(written, capitalise=False)
            if title[0] == "i":
                return "İ" + title[1:]
        return keys.title(written, self.capitalises)

    def link(self, target: str) -> tuple[str | None, bool]:
        """Returns the title of the article that a link leads to, or None, and whether the link shows as text.

        Links to images, categories and other languages do not show, unless they start with a colon.
        """
        try:
            title = self.title(target)
        except ValueError:  # A section of the same page, or nowhere.
            return None, True
        prefix, colon, _ = title.lower().partition(":")
        if colon:
            prefix = prefix.rstrip()
            if prefix in _EMBEDDED or prefix in self.embedded or prefix in _LANGUAGES:
                return None, target.lstrip().startswith(":")
            if prefix in self.namespaces or prefix in _CANONICAL_NAMESPACES or prefix in _OTHER_WIKIS:
                return None, True
            if _FILE.search(title):
                return None, target.lstrip().startswith(":")
        return None if _ILLEGAL.search(title) else title, True

    def article_title(self, target: str) -> str | None:
        return self.link(target)[0]

    def in_namespace(self, title: str) -> bool:
        """Returns whether the title's prefix puts it outside the main namespace."""
        prefix, colon, _ = title.replace("_", " ").lower().partition(":")
        return bool(colon) and prefix.strip() in (self.namespaces or _CANONICAL_NAMESPACES)


@lru_cache(64)
def site_of(database: str, language: str) -> Site:
    """Returns the rules of a wiki, given its database's name, such as "trwiki", or its language, or both."""
    named = _DATABASE.fullmatch(database)
    subdomain = named[1].replace("_", "-") if named else language
    return Site(language=language or subdomain, subdomain=subdomain)
