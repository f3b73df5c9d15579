// Creates a run's unlikely facts, unless a transaction whose answer was lost has done so.
WITH $rows AS rows WHERE NOT EXISTS { (:UnlikelyFact {run: $run}) }
UNWIND rows AS row
CREATE (fact:UnlikelyFact) SET fact = row, fact.run = $run
