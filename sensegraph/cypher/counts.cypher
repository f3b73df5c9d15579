// How much of each kind the graph holds.
RETURN COUNT { (:Entity) } AS entities,
       COUNT { (:Article) } AS articles,
       COUNT { (:Redirect) } AS redirects,
       COUNT { (:Entity)-[:LINKS_TO]->() } AS links,
       COUNT { (:Entity)-[:FACT]->() } AS facts,
       COUNT { (:Relation) } AS relations,
       COUNT { (:Entity)-[:SENTENCE]->() } AS sentences,
       COUNT { (:Mention) } AS mentions,
       COUNT { (:Sense) } AS senses,
       COUNT { (:Word) } AS words
