// Returns each source, with each type of record that it has in the graph.
MATCH (page:Article|Redirect) UNWIND page.sources AS source
RETURN source, CASE WHEN page:Article THEN 'Article' ELSE 'Redirect' END AS type
UNION
MATCH (page:OutrankedPage)
RETURN page.source AS source, CASE WHEN page.redirect THEN 'Redirect' ELSE 'Article' END AS type
UNION
MATCH (identifier:Identifier)
UNWIND [['Name', identifier.names], ['Title', identifier.titles], ['Mediator', identifier.kinds],
        ['Label', identifier.labels]] AS listed
UNWIND listed[1] AS claim
RETURN split(claim, '\t')[0] AS source, listed[0] AS type
UNION
MATCH (alias:SensegraphAlias) UNWIND alias.sources AS source
RETURN source, 'Alias' AS type
UNION
MATCH (:Entity)-[edge:LINKS_TO|LINKS_TO_SELF|FACT|SENTENCE]->() UNWIND edge.claims AS claim
WITH type(edge) AS type, claim WHERE NOT (type STARTS WITH 'LINKS' AND claim ENDS WITH '\tarticle')
RETURN split(claim, '\t')[0] AS source,
       CASE type WHEN 'FACT' THEN 'Triple' WHEN 'SENTENCE' THEN 'Sentence' ELSE 'Link' END AS type
