"""Starts, stops and empties the managed server."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

import psutil
from filelock import FileLock

from sensegraph.core.ports import is_free, is_listening
from sensegraph.core.progress import log
from sensegraph.errors import ServerError, UsageError
from sensegraph.graph.browser import assets
from sensegraph.graph.database import Database
from sensegraph.graph.server.address import Address, write_private
from sensegraph.graph.server.java import find_java
from sensegraph.results import Credentials

CONFIGURATION = Path(__file__).with_name("neo4j.conf")
OPENED_PACKAGES = ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
MOST_HEAP = 31 << 10
"""The largest heap, in megabytes. Above it, the JVM's pointers double in size."""
SECONDS_TO_START = 600
SECONDS_TO_STOP = 300


class ManagedServer:
    """The Neo4j server of one home folder. It keeps running after the process that started it ends."""

    def __init__(self, home: Path) -> None:
        self.folder = home.resolve() / "neo4j"
        self.address_file = self.folder / "server.json"
        self._pid_file = self.folder / "server.pid"
        self._stopping = self.folder / "server.stopping"
        """Exists during a stop. If it is found later, the command that waited for the stop was killed."""
        self._console = self.folder / "console.log"
        self._home_argument = f"--home-dir={self.folder}"
        self.replaced_data = self.folder / "data.replaced"
        """Holds the old data during a restore or an import. While it exists, that is unfinished."""
        self._file_lock = FileLock(self.folder / "server.lock")
        self.stops = 0
        """How often this object has stopped the server. A connection does not outlive a stop."""

    def credentials(self) -> Credentials | None:
        """Returns the server's login, or None if it has never been started."""
        return Address.read(self.address_file).credentials() if self.address_file.exists() else None

    def is_running(self) -> bool:
        return self._process() is not None

    def start(self, bolt_port: int | None = None, http_port: int | None = None) -> Credentials:
        """Starts the server unless it is running, and waits until it answers. Given ports are kept."""
        restoring = self._file_lock.is_locked
        with self.lock():
            if self._stopping.exists():
                self._terminate()
            if not restoring:
                self.undo_restore()  # An earlier restore or import may have been killed.
            kept = self._address()
            address = replace(kept, bolt=bolt_port or kept.bolt, http=http_port or kept.http)
            if address.bolt == address.http or not all(0 < p < 65536 for p in (address.bolt, address.http)):
                raise UsageError("Bolt and HTTP need two different ports, from 1 to 65535.")
            process = self._process()
            if process and address != kept:
                raise ServerError("Neo4j is running on other ports. Run `sensegraph stop` first.")
            self._await(process or self._launch(address), address)
            return address.credentials()

    def connect(self) -> Database:
        """Starts the server if it is not running, and opens a connection that the caller must close."""
        return Database(
            self.start(),
            if_down="Run `sensegraph start`, and then the command again.",
            if_refused=f"If you changed the password, put the new one in {self.address_file}.",
        )

    def stop(self) -> None:
        if self.folder.exists():
            with self.lock():
                self._terminate()

    def reset(self) -> None:
        """Stops the server and deletes its data. The ports and the password stay, if they can be read."""
        if self.folder.exists():
            with self.lock():
                self._terminate()
                self.undo_restore()
                with suppress(FileNotFoundError):
                    shutil.rmtree(self.folder / "data")
                try:
                    self.credentials()
                except ServerError:
                    self.address_file.unlink()

    def lock(self) -> FileLock:
        """Returns the lock that a process takes to start, stop or first use the server. It is re-entrant."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._file_lock

    @contextmanager
    def stopped(self, restart: bool = True) -> Iterator[None]:
        """Keeps the server stopped and locked for the length of a `with` block."""
        with self.lock():
            self._terminate()
            try:
                yield
            finally:
                if restart:
                    self.start()

    def set_data_aside(self) -> None:
        """Moves the data folder to `replaced_data`, from where `undo_restore` can bring it back."""
        self._address().write(self.address_file)
        (self.folder / "data").mkdir(exist_ok=True)
        (self.folder / "data").rename(self.replaced_data)

    def undo_restore(self) -> None:
        """Puts the old data back if a restore or an import is unfinished."""
        if self.replaced_data.exists():
            self._terminate()
            shutil.rmtree(self.folder / "data", ignore_errors=True)
            self.replaced_data.rename(self.folder / "data")

    def admin(
        self, arguments: list[str], purpose: str, home: Path | None = None, **streams: IO[bytes]
    ) -> None:
        """Runs `neo4j-admin` on this server's folder, or on another Neo4j `home`.

        If it fails, the error reads "Neo4j could not" and then `purpose`.
        """
        home = home or self.folder
        # The arguments go in a private file, since every user of the machine can read a command line.
        listed = home / "admin.arguments"
        write_private(listed, " ".join(f'"{each}"' for each in ("org.neo4j.cli.AdminTool", *arguments)))
        try:
            done = subprocess.run(
                [*self._java(), f"@{listed.name}"],
                cwd=home,
                env=os.environ | {"NEO4J_HOME": str(home), "NEO4J_CONF": str(home / "conf")},
                stdin=streams.get("stdin", subprocess.DEVNULL),
                stdout=streams.get("stdout", subprocess.PIPE),
                stderr=subprocess.PIPE,
                check=False,
            )
        finally:
            listed.unlink()
        if done.returncode:
            output = ((done.stdout or b"") + done.stderr).decode(errors="replace").strip().splitlines()
            raise ServerError("\n".join([f"Neo4j could not {purpose}:", *output[-5:]]))

    def _java(self) -> list[str]:
        """Returns the start of a Java command line that has Neo4j on its class path."""
        # Imported here: a command that finds the server running should not pay for an HTTP client.
        from sensegraph.graph.server.jars import fetch_jars

        program, jars = find_java(), fetch_jars()
        assets.unpack(self.folder, jars)
        return [
            program,
            *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED_PACKAGES),
            "-cp",
            os.pathsep.join(map(str, [assets.class_folder(self.folder), *jars])),
        ]

    def _address(self) -> Address:
        if self.address_file.exists():
            return Address.read(self.address_file)
        if (self.folder / "data").exists():
            raise ServerError(
                f"{self.address_file} is missing, and with it the password of the graph beside it. "
                "Put it back, or give up the graph with `sensegraph reset`."
            )
        return Address.choose()

    def _process(self) -> psutil.Process | None:
        """Returns the server's process, or None. Pids are reused, so its command line is checked too."""
        with suppress(OSError, ValueError, psutil.Error):
            process = psutil.Process(int(self._pid_file.read_text()))
            if self._home_argument in process.cmdline():
                return process
        found = (
            p for p in psutil.process_iter(["cmdline"]) if self._home_argument in (p.info["cmdline"] or ())
        )
        return next(found, None)

    def _launch(self, address: Address) -> psutil.Process:
        for flag, port in (("--bolt-port", address.bolt), ("--http-port", address.http)):
            if not is_free(port):
                raise ServerError(
                    f"Port {port} is taken by another program. Stop that program, "
                    f"or move Neo4j with `sensegraph start {flag} PORT`."
                )
        java = self._java()
        log.info("Starting Neo4j in %s", self.folder)
        address.write(self.address_file)
        megabytes = _memory() >> 20
        for name in ("conf", "web"):
            (self.folder / name).mkdir(exist_ok=True)
        (self.folder / "conf/neo4j.conf").write_text(
            CONFIGURATION.read_text().format(bolt=address.bolt, http=address.http, page_cache=megabytes // 4)
        )
        if not (self.folder / "data/dbms/auth.ini").exists():
            self.admin(["dbms", "set-initial-password", address.password], "set its password")
        options = [f"-Xmx{min(max(megabytes // 4, 1024), MOST_HEAP)}m", "-XX:+UseParallelGC"]
        entry = ["org.neo4j.server.CommunityEntryPoint", self._home_argument, "--config-dir=conf"]
        with self._console.open("wb") as console:
            process = psutil.Popen(
                [*java, *options, *entry, "--console-mode"],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=console,
                start_new_session=True,
            )
        self._pid_file.write_text(str(process.pid))
        return process

    def _await(self, process: psutil.Process, address: Address) -> None:
        """Waits until the HTTP port is open, which happens after Bolt and the databases are ready."""
        deadline = time.monotonic() + SECONDS_TO_START
        while not is_listening(address.http):
            if not _is_alive(process):
                tail = "\n".join(self._console.read_text(errors="replace").splitlines()[-15:])
                raise ServerError(f"Neo4j stopped while starting. The end of {self._console}:\n{tail}")
            if time.monotonic() > deadline:
                raise ServerError(f"Neo4j is still starting. Read {self._console}, and try again.")
            time.sleep(0.1)

    def _terminate(self) -> None:
        self.stops += 1
        if process := self._process():
            log.info("Stopping Neo4j")
            with suppress(OSError):  # A full disk is no reason to keep running.
                self._stopping.touch()
            with suppress(psutil.NoSuchProcess):
                process.terminate()
            deadline = time.monotonic() + SECONDS_TO_STOP
            while _is_alive(process):
                if time.monotonic() > deadline:
                    raise ServerError(f"Neo4j (pid {process.pid}) is still stopping. Wait, or kill it.")
                time.sleep(0.1)
        self._pid_file.unlink(missing_ok=True)
        self._stopping.unlink(missing_ok=True)


def _memory() -> int:
    """Returns the machine's memory in bytes, or the container's limit if that is lower."""
    with suppress(OSError, ValueError):
        return min(psutil.virtual_memory().total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return psutil.virtual_memory().total


def _is_alive(process: psutil.Process) -> bool:
    """Returns whether any thread of the process is still running.

    A process shows as a zombie once its first thread has ended, but its ports stay open until the last has.
    """
    try:
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    except psutil.NoSuchProcess:
        return False
