"""Holds the managed server's ports and password, which are chosen once and kept in a private file."""

import json
import secrets
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import quote

from sensegraph.core.output_files import replacing
from sensegraph.core.ports import is_free
from sensegraph.errors import ServerError
from sensegraph.results import Credentials

# Below the range that systems hand to outgoing connections, and away from Neo4j's usual ports.
PORTS = range(18000, 30000)


@dataclass(frozen=True)
class Address:
    bolt: int
    http: int
    password: str = field(repr=False)

    @classmethod
    def choose(cls) -> "Address":
        """Returns two free ports next to each other, and a random password."""
        while True:
            bolt = secrets.choice(PORTS)
            if is_free(bolt) and is_free(bolt + 1):
                return cls(bolt, bolt + 1, secrets.token_hex(16))

    @classmethod
    def read(cls, path: Path) -> "Address":
        try:
            return cls(**json.loads(path.read_text()))
        except (ValueError, TypeError) as error:
            raise ServerError(
                f'{path} is damaged. It should read {{"bolt": PORT, "http": PORT, "password": "…"}}. '
                "Mend it, or give up the graph with `sensegraph reset`."
            ) from error

    def write(self, path: Path) -> None:
        with replacing(path, mode=0o600) as (file,):
            file.write(json.dumps(asdict(self)).encode() + b"\n")

    def credentials(self) -> Credentials:
        login = quote(f"bolt://neo4j@127.0.0.1:{self.bolt}", safe="")
        browser = f"http://127.0.0.1:{self.http}/browser/?dbms={login}"
        return Credentials(f"bolt://127.0.0.1:{self.bolt}", browser, "neo4j", self.password, "neo4j")
