// Returns a source's claims on links. An article's own outlinks are left out, since they go with the article.
MATCH ()-[link:LINKS_TO|LINKS_TO_SELF]->()
UNWIND [claim IN link.claims WHERE claim STARTS WITH $source + '\t' AND NOT claim ENDS WITH '\tarticle'] AS claim
RETURN claim
