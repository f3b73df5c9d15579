"""Finds and ends the Java processes that run Neo4j.

A process is known by its working folder, which stays with it if the home is moved, and never by its pid
alone, since pids are reused.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from sensegraph.errors import ServerError

SERVER, ADMIN_TOOL = "org.neo4j.server.CommunityEntryPoint", "org.neo4j.cli.AdminTool"
HOME_OPTION = "--home-dir="
SECONDS_TO_STOP = 300
# Windows has no signal that asks a process to end. Ctrl-C does, but must come from the process's own console.
_PRESS_CTRL_C = """import ctypes, sys
windows = ctypes.windll.kernel32
windows.FreeConsole()
sys.exit(not (windows.AttachConsole(int(sys.argv[1])) and windows.SetConsoleCtrlHandler(None, True)
              and windows.GenerateConsoleCtrlEvent(0, 0)))"""


def server_of(folder: Path, pid: int | None) -> psutil.Process | None:
    """Returns the server that runs in this folder, or None. `pid` is the one that was last recorded there."""
    with suppress(psutil.Error):
        is_server = pid and SERVER in (process := psutil.Process(pid)).cmdline()
        # A move to another disk copies the folder, and deletes the one that the server works in.
        if is_server and (_works_in(process, folder) or not _working_folder(process).exists()):
            return process
    return next((each for each in _running(SERVER) if _works_in(each, folder)), None)


def started_in(server: psutil.Process) -> Path | None:
    """Returns the path that a server's folder had when it started, or None if the server has ended."""
    with suppress(psutil.Error):
        for argument in server.cmdline():
            if argument.startswith(HOME_OPTION):
                return Path(argument.removeprefix(HOME_OPTION))
    return None


def kill_all_in(folder: Path) -> None:
    """Kills every server and `neo4j-admin` that works in this folder."""
    for process in _running(SERVER, ADMIN_TOOL):
        if _works_in(process, folder):
            end(process, cleanly=False)


def delete_home(home: Path) -> None:
    """Deletes a temporary home, after killing whatever a killed command left running in it."""
    for folder in (home, home / "neo4j"):
        kill_all_in(folder)
    shutil.rmtree(home, ignore_errors=True)


def end(process: psutil.Process, cleanly: bool) -> None:
    """Ends a process and waits for that. Unless it ends cleanly, Neo4j recovers at its next start."""
    with suppress(psutil.NoSuchProcess):
        if not cleanly:
            process.kill()
        elif sys.platform != "win32" or not _press_ctrl_c(process):
            process.terminate()
    deadline = time.monotonic() + SECONDS_TO_STOP
    while is_alive(process):
        if time.monotonic() > deadline:
            raise ServerError(f"Neo4j (pid {process.pid}) is still stopping. Wait, or kill it.")
        time.sleep(0.1)


def is_alive(process: psutil.Process) -> bool:
    """Returns whether any thread of the process is still running.

    A process shows as a zombie once its first thread has ended, but its ports stay open until the last has.
    """
    try:
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    except psutil.NoSuchProcess:
        return False


def _press_ctrl_c(process: psutil.Process) -> bool:
    return not subprocess.run([sys.executable, "-c", _PRESS_CTRL_C, str(process.pid)], check=False).returncode


def _running(*classes: str) -> Iterator[psutil.Process]:
    every = psutil.process_iter(["cmdline"])
    return (each for each in every if not set(classes).isdisjoint(each.info["cmdline"] or ()))


def _works_in(process: psutil.Process, folder: Path) -> bool:
    with suppress(psutil.Error, OSError):
        return _working_folder(process).samefile(folder)
    return False


def _working_folder(process: psutil.Process) -> Path:
    try:
        return Path(process.cwd())
    except psutil.AccessDenied:  # It is another user's.
        if (folder := started_in(process)) is None:
            raise
        return folder
