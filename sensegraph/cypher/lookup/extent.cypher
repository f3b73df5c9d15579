// Changes whenever a run goes live, or entities come, go or merge.
RETURN COLLECT { MATCH (run:Run {status: 'live'}) RETURN run.id ORDER BY run.id } AS live,
       COUNT { (:Entity) } AS entities, COUNT { (:Identifier) } AS identifiers,
       COUNT { (:Redirect) } AS redirects, COUNT { ()-[:FACT]->() } AS facts
