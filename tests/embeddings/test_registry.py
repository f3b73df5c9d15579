import ast
import re
from dataclasses import fields
from pathlib import Path
from typing import Literal, get_type_hints

import sensegraph
from sensegraph.core.spaces import Space
from sensegraph.embeddings.registry import MODELS

PACKAGE = Path(sensegraph.__file__).parent


def code_of(path):
    """The file's strings, but for docstrings. An import contract guards the models' packages."""
    tree = ast.parse(path.read_text())
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return "\n".join(str(node.value) for node in ast.walk(tree) if isinstance(node, ast.Constant))


def test_a_model_is_named_only_in_its_own_package_and_the_registry():
    files = {path: code_of(path) for path in PACKAGE.rglob("*.py")}
    files |= {path: path.read_text() for path in PACKAGE.rglob("*.cypher")}
    for model in MODELS:
        # Transfer-Encoding is a header of HTTP.
        naming = {path for path, code in files.items() if re.search(rf"\b{model}\b(?!-encoding)", code)}
        outside = {path for path in naming if PACKAGE / "embeddings" / model not in path.parents}
        assert naming and outside <= {PACKAGE / "embeddings/registry.py"}


def test_the_typed_keywords_are_the_settings_of_the_models():
    declared = {
        each.name: Literal[each.metadata["choices"]] if "choices" in each.metadata else each.type
        for spec in MODELS.values()
        for each in fields(spec.settings)
    }
    assert get_type_hints(sensegraph.TrainingSettings) == declared


def test_no_two_spaces_share_a_property_a_name_or_an_index():
    spaces: list[Space] = [space for spec in MODELS.values() for space in spec.spaces]
    for key in (str, lambda space: space.name, lambda space: space.index):
        taken = list(filter(None, map(key, spaces)))
        assert len(taken) == len(set(taken))
    assert all(space.model == name for name, spec in MODELS.items() for space in spec.spaces)
