// Takes the senses off these mentions. Those in $unused go altogether.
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
