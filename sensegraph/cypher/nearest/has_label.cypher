// Says whether any entity has this label from the user's own graph, in any letter case.
RETURN EXISTS {
  MATCH (identifier:Identifier) WHERE any(claim IN identifier.labels WHERE toLower(claim) ENDS WITH '\t' + toLower($label))
}
