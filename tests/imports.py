"""Finds out what a command imports."""

import json
import subprocess
import sys

TRAINING_LIBRARIES = {"torch", "gensim", "numba", "lightgbm", "sklearn"}


def imported(environment, home, *arguments):
    """Runs a command that must give a result, and returns the modules that it imported."""
    command = [sys.executable, "-X", "importtime", "-m", "sensegraph", *arguments, "--json", "--home", home]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)
    return {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}
