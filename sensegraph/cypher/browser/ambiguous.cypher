// The most ambiguous phrases
// :ready ambiguous
OPTIONAL CALL () {
%(body)s
}
RETURN coalesce(phrase, 'No phrase has two senses. Phrases come from the anchors of articles.') AS phrase, senses,
       substring(reduce(s = '', each IN mostUsed | s + ', ' + each), 2) AS `most used`
