// Deletes some of the rules and unlikely facts of these runs, and returns how many. A user's own Rule nodes stay.
MATCH (node:Rule|UnlikelyFact) WHERE node.run IN $runs
WITH node LIMIT $most
DETACH DELETE node
RETURN count(*)
