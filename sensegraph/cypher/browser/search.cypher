// Phrases and entities that are spelt like the phrase
// :ready search
OPTIONAL CALL () {
%(body)s
}
RETURN coalesce(found, 'Nothing is spelt like “' + $phrase + '”.') AS found, kind, uses, senses
