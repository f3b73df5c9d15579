"""Cached kernels follow edits to the files that they import. Each call runs in a new process."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sensegraph.embeddings import jit

pytestmark = pytest.mark.slow

FILES = {
    "__init__.py": "",
    "unrelated.py": "",
    "constants.py": "FACTOR = 2\n",
    "step.py": """
from small.constants import FACTOR
from small.jit import inlined

@inlined
def step(x):
    return FACTOR * x
""",
    "loop.py": """
from small.jit import compiled
from small.step import step

@compiled
def loop(x):
    return step(x) + 1
""",
}
CALL = "from small.loop import loop; print(loop(10), len(loop.stats.cache_hits))"


@pytest.fixture
def package(tmp_path):
    """A package with a copy of `jit.py`, whose `loop` inlines a `step` that reads a third file's constant."""
    (folder := tmp_path / "small").mkdir()
    shutil.copy(jit.__file__, folder)
    for name, source in FILES.items():
        (folder / name).write_text(source)
    return folder


def call(package: Path) -> tuple[int, str]:
    """Returns `loop(10)`, and whether its code was "compiled" or "cached"."""
    home = package.with_name("home")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment |= {"HOME": str(home), "XDG_CACHE_HOME": str(home / "cache")}
    command = [sys.executable, "-B", "-c", CALL]
    printed = subprocess.check_output(command, cwd=package.parent, env=environment, text=True)
    result, hits = map(int, printed.split())
    return result, "cached" if hits else "compiled"


def test_a_kernel_is_compiled_again_only_after_an_edit_to_what_it_imports(package):
    assert call(package) == (2 * 10 + 1, "compiled")
    (package / "unrelated.py").write_text("EDITED = True\n")
    assert call(package) == (2 * 10 + 1, "cached")
    (package / "step.py").write_text(FILES["step.py"].replace("FACTOR * x", "FACTOR + x"))
    assert call(package) == (2 + 10 + 1, "compiled")
    (package / "constants.py").write_text("FACTOR = 3\n")
    assert call(package) == (3 + 10 + 1, "compiled")


def test_a_read_only_package_is_cached_in_the_users_folder_and_follows_an_upgrade(package):
    # Permissions do not stop root, but a file in the place of the cache folder stops everyone.
    (package / "__pycache__").touch()
    assert call(package) == (2 * 10 + 1, "compiled")
    assert call(package) == (2 * 10 + 1, "cached")
    assert list(package.with_name("home").rglob("*.nbi"))
    (package / "constants.py").write_text("FACTOR = 3\n")
    assert call(package) == (3 * 10 + 1, "compiled")
