// The phrases that name it
// :ready phrases
%(lookup)s
WITH entity AS found
OPTIONAL CALL (found) {
WITH found AS entity
%(body)s
}
RETURN coalesce(phrase, CASE WHEN found IS NULL THEN 'No entity is called “' + $name + '”. Try the search.'
       ELSE 'No anchor leads to it.' END)
       AS phrase, anchors, shareOfPhrase AS `share of the phrase`, coalesce(found.title, found.name) AS entity
