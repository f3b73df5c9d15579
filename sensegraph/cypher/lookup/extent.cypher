// Returns a cache key, which changes whenever a run is published or entities are added, removed or merged.
RETURN COLLECT { MATCH (run:Run WHERE run.status IN ['live', 'publishing']) RETURN run.id + run.status ORDER BY run.id } AS runs,
       COUNT { (:Entity) } AS entities, COUNT { (:Identifier) } AS identifiers,
       COUNT { (:Redirect) } AS redirects, COUNT { ()-[:FACT]->() } AS facts,
       COUNT { (:SensegraphAlias) } AS aliases
