// An article's own outlinks belong to the article.
MATCH ()-[link:LINKS_TO|LINKS_TO_SELF]->()
UNWIND [claim IN link.claims WHERE claim STARTS WITH $source + '\t' AND NOT claim ENDS WITH '\tarticle'] AS claim
RETURN claim
