"""The decorators that compile a kernel with Numba and keep its machine code on disk.

Numba discards cached code only when the function's own file changes, although that code also holds the
functions and constants that it took from other files. Numba has no option to declare such dependencies, but
it names a function's cache files after its `__qualname__`. So these decorators add a hash of the imported
source files to that name, and an edit to any of them leads to new cache files.

Numba still chooses the folder, and falls back on the user's cache folder if the package is read-only. The
files of earlier versions stay there, but are never read.
"""

import ast
import hashlib
import sys
from collections.abc import Callable
from functools import cache
from importlib.util import resolve_name
from typing import Any

import numba


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    """Makes a function compile on its first call, or load from the cache. It runs without the GIL."""
    function.__qualname__ += f"_{_source_hash(function.__module__)}"
    return numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """Does what `compiled` does, and also inlines the function into its compiled callers."""
    return compiled(function, inline="always")


def _source_hash(module_name: str) -> str:
    """Hashes a module's source, and that of all it imports from its own top-level package, at any depth."""
    root = module_name.partition(".")[0]
    sources: dict[str, bytes] = {}
    pending = [module_name]
    while pending:
        name = pending.pop()
        module: Any = sys.modules.get(name)
        if name not in sources and name.partition(".")[0] == root and getattr(module, "__file__", None):
            sources[name] = module.__loader__.get_data(module.__file__)
            pending += _imported_names(sources[name], module.__package__)
    return hashlib.sha256(b"\0".join(sources[name] for name in sorted(sources))).hexdigest()[:16]


@cache
def _imported_names(source: bytes, package: str) -> tuple[str, ...]:
    """Returns the names in a file's top-level imports that may be modules.

    `from a import b` gives both `a` and `a.b`. Imports inside a block are left out: they may not have run
    yet, and the hash must be the same in every process.
    """
    names = []
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            parent = resolve_name("." * statement.level + (statement.module or ""), package)
            names += [parent, *(f"{parent}.{alias.name}" for alias in statement.names)]
    return tuple(names)
