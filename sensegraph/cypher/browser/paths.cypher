// The paths between them, as a table
// :ready paths
%(lookup)s
OPTIONAL CALL (a, b) {
%(body)s
}
WITH *, nodes(path) AS steps, relationships(path) AS edges
RETURN CASE WHEN path IS NULL THEN CASE WHEN a IS NULL OR b IS NULL
         THEN 'No entity is called “' + CASE WHEN a IS NULL THEN $name ELSE $other END + '”. Try the search.'
       WHEN a = b THEN 'Both names mean ' + coalesce(a.title, a.name) + '. Name two entities.'
       ELSE 'No path of up to four steps joins ' + coalesce(a.title, a.name) + ' and ' + coalesce(b.title, b.name) + '.' END
       ELSE reduce(line = coalesce(a.title, a.name), at IN range(0, size(edges) - 1) | line + '  '
         + CASE startNode(edges[at]) WHEN steps[at] THEN '─ ' ELSE '← ' END
         + CASE WHEN edges[at]:FACT THEN coalesce(edges[at].name, edges[at].relation) ELSE 'links to' END
         + CASE startNode(edges[at]) WHEN steps[at] THEN ' →' ELSE ' ─' END
         + '  ' + coalesce(steps[at + 1].title, steps[at + 1].name)) END AS path
