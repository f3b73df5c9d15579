// Creates one part of a run's rules, unless a transaction whose answer was lost has done so.
WITH $rows AS rows WHERE NOT EXISTS { (:Rule {run: $run, number: rows[0].number}) }
UNWIND rows AS row
CREATE (rule:Rule) SET rule = row, rule.run = $run
