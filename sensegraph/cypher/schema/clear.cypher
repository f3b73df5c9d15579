// Deletes every node. It is run only on the warm-up's temporary server.
MATCH (node) DETACH DELETE node
