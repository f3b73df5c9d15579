// Constraints and lookup indexes, one statement each. Vector indexes come with the vectors.
CREATE CONSTRAINT format_version IF NOT EXISTS FOR (n:SensegraphFormat) REQUIRE n.version IS UNIQUE;
CREATE CONSTRAINT entity_id IF NOT EXISTS FOR (n:Entity) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT entity_title IF NOT EXISTS FOR (n:Entity) REQUIRE n.title IS UNIQUE;
CREATE CONSTRAINT entity_mid IF NOT EXISTS FOR (n:Entity) REQUIRE n.mid IS UNIQUE;
CREATE CONSTRAINT identifier_value IF NOT EXISTS FOR (n:Identifier) REQUIRE n.value IS UNIQUE;
CREATE CONSTRAINT redirect_title IF NOT EXISTS FOR (n:Redirect) REQUIRE n.title IS UNIQUE;
CREATE CONSTRAINT article_title IF NOT EXISTS FOR (n:Article) REQUIRE n.title IS UNIQUE;
CREATE CONSTRAINT mention_text IF NOT EXISTS FOR (n:Mention) REQUIRE n.text IS UNIQUE;
CREATE CONSTRAINT word_text IF NOT EXISTS FOR (n:Word) REQUIRE n.text IS UNIQUE;
CREATE CONSTRAINT relation_id IF NOT EXISTS FOR (n:Relation) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT run_id IF NOT EXISTS FOR (n:Run) REQUIRE n.id IS UNIQUE;
// The full-text indexes take the longest, so they come before the other indexes.
CREATE FULLTEXT INDEX mention_search IF NOT EXISTS FOR (n:Mention) ON EACH [n.text]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'standard-folding'}};
CREATE FULLTEXT INDEX entity_search IF NOT EXISTS FOR (n:Entity) ON EACH [n.name, n.title]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'standard-folding'}};
CREATE INDEX outranked_title IF NOT EXISTS FOR (n:OutrankedPage) ON (n.title);
CREATE INDEX sensegraph_alias_key IF NOT EXISTS FOR (n:SensegraphAlias) ON (n.key);
CREATE INDEX entity_name IF NOT EXISTS FOR (n:Entity) ON (n.name);
CREATE INDEX mention_sense_count IF NOT EXISTS FOR (n:Mention) ON (n.senseCount);
CREATE INDEX sentence_pattern IF NOT EXISTS FOR ()-[s:SENTENCE]-() ON (s.pattern)
