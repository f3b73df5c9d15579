// Returns the graph's format version, and whether any node has one of our labels.
RETURN COLLECT { MATCH (format:SensegraphFormat) RETURN format.version }[0] AS version,
       EXISTS { (:Entity|Identifier|Redirect|Article|Mention|Sense|Word|Relation|Run|RunState|OutrankedPage) } AS used
