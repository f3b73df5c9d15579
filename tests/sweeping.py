"""Ends the servers whose homes are in a folder, and deletes the folder, however the tests end.

A managed server outlives its starter, and an interrupted or killed pytest may never run its teardowns. So
a process of its own does the work, as soon as its standard input closes.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil


@contextmanager
def swept_folder(parent):
    folder = Path(tempfile.mkdtemp(prefix="sensegraph-tests-", dir=parent)).resolve()
    # In a session of its own, where Ctrl-C does not reach it.
    command = [sys.executable, "-P", __file__, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True):
        yield folder


def sweep(folder):
    servers = [
        process
        for process in psutil.process_iter(["cmdline"])
        if any(each.startswith(f"--home-dir={folder}{os.sep}") for each in process.info["cmdline"] or ())
    ]
    for server in servers:
        with suppress(psutil.NoSuchProcess):
            server.kill()
            # It stays a zombie until the tests' process ends, and its last thread is the last to write.
            while server.status() != psutil.STATUS_ZOMBIE or server.num_threads() > 1:
                time.sleep(0.05)
    shutil.rmtree(folder)


if __name__ == "__main__":
    sys.stdin.read()
    sweep(sys.argv[1])
