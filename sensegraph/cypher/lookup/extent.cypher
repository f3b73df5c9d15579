// Changes whenever a transfer run goes live, or entities come, go or merge.
RETURN COLLECT { MATCH (run:Run {model: 'transfer', status: 'live'}) RETURN run.id } AS live,
       COUNT { (:Entity) } AS entities, COUNT { (:Identifier) } AS identifiers,
       COUNT { (:Redirect) } AS redirects, COUNT { ()-[:FACT]->() } AS facts
