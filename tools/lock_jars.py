"""Rewrites the list of Neo4j's jars and their checksums. It needs Maven.

python -m tools.lock_jars NEO4J_VERSION BROWSER_VERSION
"""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

LOCK = Path(__file__).parent.parent / "sensegraph/graph/server/jars.lock"
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>lock</groupId><artifactId>lock</artifactId><version>1</version><dependencies>
<dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{}</version></dependency>
<dependency><groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId><version>{}</version>
</dependency></dependencies></project>"""


def main(neo4j: str, browser: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format(neo4j, browser))
        options = ["-DincludeScope=runtime", "-Dmdep.useRepositoryLayout=true", "-DoutputDirectory=jars"]
        subprocess.run(["mvn", "-q", "-B", "dependency:copy-dependencies", *options], cwd=folder, check=True)
        jars = Path(folder, "jars")
        lines = [
            f"{hashlib.sha256(jar.read_bytes()).hexdigest()}  {jar.relative_to(jars).as_posix()}\n"
            for jar in sorted(jars.rglob("*.jar"))
        ]
    LOCK.write_text("".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
