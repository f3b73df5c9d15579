// The entities nearest each sense
// :ready sense_entities
%(lookup)s
OPTIONAL CALL (phrase) {
%(body)s
}
RETURN coalesce(sense, CASE WHEN phrase IS NULL THEN 'No anchor reads “' + $phrase + '”. Try the search.'
       ELSE 'No sense of it has a vector. Run `sensegraph train`, or choose a commoner phrase.' END) AS sense, share,
       substring(reduce(s = '', each IN entities | s + ', ' + each), 2) AS entities
