// Deletes some of the PREDICTED edges that were written at another time, and returns how many.
MATCH (:Entity)-[edge:PREDICTED]->(:Entity) WHERE edge.written <> $written
WITH edge LIMIT $most
DELETE edge
RETURN count(*)
