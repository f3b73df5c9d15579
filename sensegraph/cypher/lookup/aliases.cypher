// Returns the keys with which some alias's key begins. Each comes with the aliases that have it as their whole key, as
// [name, the entity's id]. The index exists wherever an alias does, so ask `any_alias.cypher` first.
UNWIND $keys AS key
WITH key WHERE EXISTS {
  MATCH (alias:SensegraphAlias) USING INDEX SEEK alias:SensegraphAlias(key) WHERE alias.key STARTS WITH key
}
RETURN collect([key, COLLECT {
  MATCH (alias:SensegraphAlias {key: key})-[:ALIAS_OF]->()-[:IDENTIFIES]->(entity) USING INDEX SEEK alias:SensegraphAlias(key)
  WHERE entity.kind IS NULL
  RETURN [alias.name, entity.id] ORDER BY entity.factCount DESC, entity.id, alias.name LIMIT $most
}])
