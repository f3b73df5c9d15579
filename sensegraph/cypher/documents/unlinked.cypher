// Returns the documents whose MENTIONS edges are due. They are those that another linker has linked, or vectors that
// were made after the live ones and have been rolled back. With $all, so are those that were never linked.
MATCH (document:Document:Article)
WHERE CASE WHEN document.linkedBy IS NULL THEN $all ELSE document.linkedBy <> $linker OR document.linkedAt > $created END
RETURN document.title
