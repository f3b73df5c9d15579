# Neo4j in Docker, in place of the managed server:
#
#   export NEO4J_PASSWORD=<eight or more characters> NEO4J_URI=bolt://127.0.0.1:7687
#   docker compose up --detach --wait
services:
  neo4j:
    image: neo4j:5.26-community
    ports:
      - "127.0.0.1:7687:7687"
      - "127.0.0.1:7474:7474"
    # The image's own NEO4J_AUTH cannot hold a password with a slash in it.
    command: ["bash", "-c", 'neo4j-admin dbms set-initial-password -- "$$INITIAL_PASSWORD" && exec neo4j console']
    environment:
      INITIAL_PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD to eight or more characters}
      NEO4J_server_memory_heap_max__size: 4g
      NEO4J_server_memory_pagecache_size: 2g
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    volumes:
      - data:/data
    healthcheck:
      test: ["CMD", "wget", "--quiet", "--output-document=/dev/null", "http://127.0.0.1:7474"]
      interval: 2s
      retries: 60
    restart: unless-stopped

volumes:
  data:
