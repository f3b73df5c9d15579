// Each row is [title, start, length]. Returns those passages of the articles' texts, or null where there is no article.
// This is a query of its own because Neo4j reads a long text ten times as slowly in one that also reads arrays.
UNWIND $rows AS row
OPTIONAL MATCH (article:Article {title: row[0]}) USING INDEX SEEK article:Article(title)
RETURN substring(article.text, row[1], row[2])
