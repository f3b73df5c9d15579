// Takes the senses off these mentions. Those in $unused go altogether.
CALL () {
  UNWIND $texts AS text
  MATCH (:Mention {text: text})-[use:HAS_SENSE]->()
  DELETE use
}
UNWIND $unused AS text
MATCH (mention:Mention {text: text})
DELETE mention
