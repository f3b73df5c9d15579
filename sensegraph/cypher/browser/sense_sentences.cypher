// Sentences that use each sense
// :ready sense_sentences
%(lookup)s
OPTIONAL CALL (phrase) {
%(body)s
}
RETURN coalesce(sense, CASE WHEN phrase IS NULL THEN 'No anchor reads “' + $phrase + '”. Try the search.'
       ELSE 'No whole sentence was found with it.' END) AS sense, sentence, article
