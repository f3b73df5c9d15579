// Adds links, and returns how many claims are new. Each row is [from, to, claims].
// Claims stay sorted, so that the result does not depend on the order of loading.
UNWIND $edges AS row
CALL (row) {
  MATCH (head) WHERE elementId(head) = row[0]
  MATCH (tail) WHERE elementId(tail) = row[1]
  MERGE (head)-[link:LINKS_TO]->(tail)
  WITH link, coalesce(link.claims, []) AS old
  WITH link, old, [claim IN row[2] WHERE NOT claim IN old] AS new WHERE new <> []
  SET link.claims = reduce(kept = old, claim IN new |
    [other IN kept WHERE other < claim] + claim + [other IN kept WHERE other > claim])
  RETURN size(new) AS added
}
RETURN sum(added) AS added
