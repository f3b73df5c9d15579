"""The read-only HTTP API. Only `serve` imports its modules that need FastAPI, which is an extra."""

HOST, PORT = "127.0.0.1", 8000
TOKEN_VARIABLE = "SENSEGRAPH_TOKEN"
METHODS = (
    "nearest",
    "related",
    "search",
    "similarity",
    "senses",
    "link",
    "paths",
    "complete",
    "answer",
    "predict",
)
"""The methods of `Graph` that are served, each at the path of its name."""
