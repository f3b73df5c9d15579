// Returns each mention's number of anchors, and its most used senses.
UNWIND $phrases AS phrase
MATCH (mention:Mention {text: phrase}) USING INDEX SEEK mention:Mention(text)
RETURN collect([phrase, mention.count, COLLECT {
  MATCH (mention)-[use:HAS_SENSE]->()-[:REFERS_TO]->(entity) WHERE entity.kind IS NULL
  RETURN [entity.id, use.count] ORDER BY use.count DESC, entity.id LIMIT $most
}])
