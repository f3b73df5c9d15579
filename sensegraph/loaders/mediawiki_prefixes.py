"""Lists the prefixes that lead a link away from the articles: namespaces, languages and other wikis."""

import re
from functools import lru_cache
from typing import NamedTuple

from sensegraph.loaders.languages import wikis

LANGUAGES = frozenset(
    """aa ab ace ady af ak als alt am ami an ang ann anp ar arc ary arz as ast atj av avk awa ay az azb ba ban
    bar bat-smg bbc bcl bdr be be-tarask be-x-old bew bg bh bi bjn blk bm bn bo bpy br bs btm bug bxr ca
    cbk-zam cdo ce ceb ch cho chr chy ckb co cr crh cs csb cu cv cy cz da dag de dga din diq dk dsb dtp dty dv
    dz ee el eml en eo es et eu ext fa fat ff fi fiu-vro fj fo fon fr frp frr fur fy ga gag gan gcr gd gl glk
    gn gom gor got gpe gsw gu guc gur guw gv ha hak haw he hi hif ho hr hsb ht hu hy hyw hz ia iba id ie ig
    igl ii ik ilo inh io is it iu ja jam jbo jp jv ka kaa kab kaj kbd kbp kcg kg kge ki kj kk kl km kn knc ko
    koi kr krc ks ksh ku kus kv kw ky la lad lb lbe lez lfn lg li lij lld lmo ln lo lrc lt ltg lv lzh mad mai
    map-bms mdf mg mh mhr mi min minnan mk ml mn mni mnw mo mos mr mrj ms mt mus mwl my myv mzn na nah nan nap
    nb nds nds-nl ne new ng nia nl nn no nov nqo nr nrm nso nup nv ny oc olo om or os pa pag pam pap pcd pcm
    pdc pfl pi pih pl pms pnb pnt ppl ps pt pwn qu rki rm rmy rn ro roa-rup roa-tara rsk ru rue rup rw sa sah
    sat sc scn sco sd se sg sgs sh shi shn si simple sk skr sl sm smn sn so sq sr srn ss st stq su sv sw syl
    szl szy ta tay tcy tdd te tet tg th ti tig tk tl tly tn to tok tpi tr trv ts tt tum tw ty tyv udm ug uk ur
    uz ve vec vep vi vls vo vro wa war wo wuu xal xh xmf yi yo yue za zea zgh zh zh-classical zh-cn zh-min-nan
    zh-tw zh-yue zu""".split()
)
"""The prefixes of the Wikipedias."""
_OTHER_WIKIS = frozenset(
    """w wikt wiktionary s wikisource q wikiquote b wikibooks n wikinews v wikiversity voy wikivoyage c
    commons m meta metawikimedia mw d wikidata f wikifunctions species wikispecies wmf foundation wikimedia
    incubator oldwikisource phab bugzilla doi hdl arxiv issn rfc google imdbname imdbtitle iarchive wikia http
    https""".split()
)
# Wikimedia's interwiki map also has hundreds of other sites, most of which are named like a wiki.
_OTHER_SITES = frozenset(
    """acronym advisory bcnbio bibcode boxrec bulba c2 cache citizendium creativecommons dcdatabase debian
    devmo dict dictionary dmoz donate download dpd drae esolang ethnologue ethnologuefamily fandom fedora
    finalfantasy flickrphoto flickruser foldoc foundationsite freebsdman freedomdefined gentoo gerrit git
    gitlab googledefine googlegroups gutenberg imdb imdbcharacter imdbcompany infosphere irc iso639-3 jstor
    libreplanet linguistlist lojban mail mailarchive marveldatabase meatball mediazilla memoryalpha
    musicbrainz mwod mwot nara nost nostalgia oclc oeis olpc onelook openlibrary openstreetmap orcid otrs
    outreach petscan phabricator planetmath pmid pythoninfo quarry rev revo rodovid scholar scores
    senseislibrary silcode slashdot sourceforge squeak stats strategy sulutil svn ticket tmbw toolforge
    toollabs tools tviv tvtropes unihan urbandict usemod viaf vikidia werelate xtools""".split()
)
_NAMED_LIKE_A_WIKI = re.compile(r"wiki[a-z0-9]+|[a-z0-9é]+(?:wiki|pedia)|wm[a-z]{2}")
# Every wiki knows these names beside its own.
_EMBEDDED = frozenset(("file", "image", "category"))
_CANONICAL = _EMBEDDED | frozenset(
    "media,special,talk,user,user talk,project,project talk,wikipedia,wikipedia talk,wp,wt,file talk,"
    "image talk,mediawiki,mediawiki talk,template,template talk,help,help talk,category talk,portal,"
    "portal talk,module,module talk,draft,draft talk,timedtext,timedtext talk".split(",")
)
_NEWER_THAN_MWCONSTANTS = {"en": ("mos", "mos talk", "tm")}


class Namespaces(NamedTuple):
    """The names and aliases of a wiki's namespaces, as `folded` spells them."""

    every: frozenset[str]
    embedded: frozenset[str]
    """Those of the file and category namespaces, whose links do not show as text."""


def folded(prefix: str) -> str:
    """Returns the form in which prefixes are compared, which MediaWiki does without regard to case."""
    return prefix.replace("_", " ").strip().replace("İ", "i").lower()


@lru_cache(64)
def namespaces(subdomain: str) -> Namespaces:
    """Returns the namespaces of the Wikipedia with this code, or those of every wiki if it is not known.

    A dump lists no aliases, and a snapshot not even the names. Wikimedia's mwconstants has both.
    """
    every, embedded = {*_CANONICAL, *_NEWER_THAN_MWCONSTANTS.get(subdomain, ())}, set(_EMBEDDED)
    if subdomain:
        # It imports Requests, which is too slow for the commands that read no dump.
        from mwconstants.constants.c_namespaces import NAMESPACE_ALIASES

        code = next((code for code in wikis(subdomain) if code in NAMESPACE_ALIASES), "")
        for name, namespace in NAMESPACE_ALIASES.get(code, {}).items():
            canonical = namespace.get("canonical", name)
            names = set(map(folded, (name, canonical, *namespace.get("aliases", ()))))
            every |= names
            if canonical in ("File", "Category"):
                embedded |= names
    return Namespaces(frozenset(every), frozenset(embedded))


def is_interwiki(prefix: str, rest: str) -> bool:
    """Returns whether a link with this folded prefix, and this text after its colon, leads to another site.

    Sites come and go in the interwiki map, and many are named with an ordinary word. So a space after the
    colon is taken for the sign of a subtitle, as in "Nostalgia: A History".
    """
    if prefix in _OTHER_WIKIS:
        return True
    return not rest.startswith(" ") and (prefix in _OTHER_SITES or bool(_NAMED_LIKE_A_WIKI.fullmatch(prefix)))
