// Detaches these mentions from their senses, and deletes the mentions in $unused.
CALL () {
  UNWIND $texts AS text
  MATCH (mention:Mention {text: text})-[use:HAS_SENSE]->()
  USING INDEX SEEK mention:Mention(text)
  DELETE use
}
UNWIND $unused AS text
MATCH (mention:Mention {text: text})
USING INDEX SEEK mention:Mention(text)
DELETE mention
