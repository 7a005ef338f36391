import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "nmt"


def imports_of(node):
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert not node.level, "imports are absolute"
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    else:
        for child in ast.iter_child_nodes(node):
            yield from imports_of(child)


@pytest.fixture(scope="module")
def imports():
    """(layer, file, imported name)"""
    return [
        (path.relative_to(PACKAGE).parts[0].removesuffix(".py"), path.name, name.split("."))
        for path in PACKAGE.rglob("*.py")
        if path.parent != PACKAGE or not path.name.startswith("__")
        for name in imports_of(ast.parse(path.read_text(encoding="utf-8")))
    ]


def test_only_training_knows_lightning(imports):
    assert {layer for layer, _, name in imports if "lightning" in name[0]} == {"training"}


def test_the_model_needs_only_torch_and_the_settings(imports):
    used = {name[1] if name[0] == "nmt" else name[0] for layer, _, name in imports if layer == "model"}
    assert used - {"collections", "itertools", "typing"} == {"torch", "model", "settings", "values"}
