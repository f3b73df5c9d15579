// Its senses, as a picture
// :ready senses_picture
%(lookup)s
OPTIONAL CALL (phrase) {
%(body)s
}
WITH * LIMIT 12
RETURN path, CASE WHEN path IS NULL THEN CASE WHEN phrase IS NULL THEN 'No anchor reads “' + $phrase + '”. Try the search.'
       ELSE 'Its anchors lead only to lists and disambiguation pages.' END END AS note
