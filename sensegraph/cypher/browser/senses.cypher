// Its senses, as a table
// :ready senses
%(lookup)s
OPTIONAL CALL (phrase) {
%(body)s
}
RETURN coalesce(title, CASE WHEN phrase IS NULL THEN 'No anchor reads “' + $phrase + '”. Try the search.'
       ELSE 'Its anchors lead only to lists and disambiguation pages.' END) AS sense, anchors,
       CASE WHEN prior < 0.01 THEN '<1' ELSE toInteger(round(100 * prior)) END + '%%' AS share, coalesce(note, '') AS note
