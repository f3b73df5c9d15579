"""What one unit of each kind of work costs, in time, disk and memory. Every estimate is counts times these.

`python -m benchmarks.costs WORK --write` measures `SECONDS` and `REFERENCE_SECONDS` anew, and compares the
estimated bytes with the real ones. Run it on an idle machine after a change to the speed of loading or
training. The costs of importing, reading, the epochs and writing vectors come from larger runs than that one:
those of `benchmarks.largest` and `benchmarks.partitioned`.
"""

REFERENCE_SECONDS = 0.00069
"""What `machine.probe_seconds` gave on the machine on which `SECONDS` were measured."""

SECONDS = {
    "start a load": 15.0,
    "import an edge": 1.3e-5,
    "import a character": 4e-7,
    "write an edge": 1.2e-4,
    "start a training": 8.0,
    "read an edge": 6.5e-6,
    "read a token": 5e-7,
    "train on a link": 2e-10,
    "train on a token": 1e-10,
    "train on a fact": 1.1e-10,
    "train a relation's rules": 0.11,
    "train on a held-out fact": 2.2e-3,
    "train on a fact's paths": 2e-5,
    "write a run": 3.0,
    "write a vector": 8e-5,
    "index a vector": 4e-4,
    "copy a vector onto a fact": 7e-5,
    "train the linker": 70.0,
}
"""The seconds of each unit on one core. `work.py` says how many units a job has."""

PARALLEL = {
    "import an edge": 0.6,
    "import a character": 0.6,
    "write an edge": 0.3,
    "read an edge": 0.3,
    "train on a link": 0.97,
    "train on a token": 0.97,
    "train on a fact": 0.93,
    "train a relation's rules": 0.95,
    "train on a held-out fact": 0.65,
    "train on a fact's paths": 0.8,
    "write a vector": 0.75,
    "index a vector": 0.75,
    "copy a vector onto a fact": 0.3,
    "train the linker": 0.6,
}
"""The share of each that is spread over the cores, for Amdahl's law. It is judged from which stages have
threads, and was not measured."""

STORE_BYTES = {
    "entities": (330, 330),
    "links": (203, 45),
    "facts": (260, 78),
    "redirects": (300, 300),
    "names": (285, 285),
    "titles": (250, 250),
    "sentences": (700, 700),
    "articles": (400, 400),
    "characters": (1.1, 1.1),
    "anchors": (50, 50),
    "mentions": (450, 450),
}
"""The bytes of each thing in the store, with its indexes: by default, and in a lean graph."""
VECTOR_BYTES = 4.3, 110
"""A vector property: for each dimension, and besides. Neo4j keeps 120 bytes in a record of 128."""
INDEX_BYTES = 4.0, 16
"""The same for its entry in a vector index, which holds a copy and its neighbours."""
TOKEN_BYTES = 4.5
"""A token in the token cache, and again in the shards of a running job."""
CHARACTERS_IN_A_TOKEN = 6.2
STATE_BYTES = {"Word": (4.3, 2.1), "Sense": (2.1, 1.1), "linked entities": (4.3, 2.1), "facts": (8.5, 2.1)}
"""Each dimension of a vector in a run's state, by its label or what it is learnt from: default, and lean."""
KEY_BYTES = 30
"""A row's key and count in a run's state."""
PREDICTOR_BYTES = {"facts": 45, "entities": 50, "rules": 700}
"""What a run of the predictor stores besides its vectors. A rule is a node."""
STAGED_BYTES = {"edges": 110, "entities": 120, "characters": 1.3, "anchors": 100}
"""What an import keeps in TMPDIR while it sorts."""
IMPORT_FILE_BYTES = {"edges": 60, "entities": 80, "characters": 1.1, "anchors": 40}
"""The files for Neo4j's importer, which lie in the home until it has ended."""
IMPORT_LOG_BYTES = 256 << 20
"""The empty transaction log that the importer makes."""
LOG_BYTES = 2.0, 1e9
"""The transaction log: for each byte written to the store, and at most, since checkpoints shorten it."""

LOADER_MEMORY = 350e6, 100e6
"""A load's own process, and each of its parsers."""
IMPORTER_MEMORY = 1.8e9, 150
"""Neo4j's importer: at least, and for each node."""
