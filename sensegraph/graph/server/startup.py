"""Configures and launches the managed server's process, and waits until it answers."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from sensegraph.core.ports import is_free, is_listening
from sensegraph.core.progress import log
from sensegraph.errors import ServerError
from sensegraph.graph.server import admin_tool, java, processes
from sensegraph.graph.server.address import Address

CONSOLE = "console.log"
"""The file in the server's folder that receives what the server prints."""
CONFIGURATION = Path(__file__).with_name("neo4j.conf")
MOST_HEAP = 31 << 10
"""The largest heap, in megabytes. Above it, the JVM's pointers double in size."""
SECONDS_TO_START = 600


def launch(folder: Path, address: Address, address_file: Path) -> psutil.Process:
    """Starts a server in the folder, and returns without waiting for it. Its address is saved first."""
    processes.kill_all_in(folder)  # A killed backup's `neo4j-admin` may still hold the database.
    for flag, port in (("--bolt-port", address.bolt), ("--http-port", address.http)):
        if not is_free(port):
            raise ServerError(
                f"Port {port} is taken by another program. Stop that program, "
                f"or move Neo4j with `sensegraph start {flag} PORT`."
            )
    command = java.command(folder, with_browser=True)
    log.info("Starting Neo4j in %s", folder)
    address.write(address_file)
    megabytes = _memory() >> 20
    for name in ("conf", "web"):
        (folder / name).mkdir(exist_ok=True)
    (folder / "conf/neo4j.conf").write_text(
        CONFIGURATION.read_text().format(bolt=address.bolt, http=address.http, page_cache=megabytes // 4)
    )
    if not (folder / "data/dbms/auth.ini").exists():
        admin_tool.run(folder, ["dbms", "set-initial-password", address.password], "set its password")
    options = [f"-Xmx{min(max(megabytes // 4, 1024), MOST_HEAP)}m", "-XX:+UseParallelGC"]
    entry = [processes.SERVER, f"{processes.HOME_OPTION}{folder}", "--config-dir=conf"]
    with (folder / CONSOLE).open("wb") as console:
        return psutil.Popen(
            [*command, *options, *entry, "--console-mode"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=console,
            stderr=console,
            start_new_session=True,
            # On Windows, a hidden console of its own lets the server outlive ours, and be asked to stop.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )


def wait_until_ready(process: psutil.Process, folder: Path, address: Address) -> None:
    """Waits until the HTTP port is open, which happens after Bolt and the databases are ready."""
    console, deadline = folder / CONSOLE, time.monotonic() + SECONDS_TO_START
    while not is_listening(address.http):
        if not processes.is_alive(process):
            tail = "\n".join(console.read_text(errors="replace").splitlines()[-15:])
            raise ServerError(f"Neo4j stopped while starting. The end of {console}:\n{tail}")
        if time.monotonic() > deadline:
            raise ServerError(f"Neo4j is still starting. Read {console}, and try again.")
        time.sleep(0.1)


def _memory() -> int:
    """Returns the machine's memory in bytes, or the container's limit if that is lower."""
    with suppress(OSError, ValueError):
        return min(psutil.virtual_memory().total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return psutil.virtual_memory().total
