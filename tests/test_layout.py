"""What `import-linter` cannot see. Its contracts are in pyproject.toml."""

import tomllib
from collections import Counter
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "nmt"


def test_no_two_modules_share_a_name():
    modules = [path for path in PACKAGE.rglob("*.py") if path.stem != "__init__"]
    assert [name for name, count in Counter(path.stem for path in modules).items() if count > 1] == []


def test_every_package_says_its_job():
    assert [path for path in PACKAGE.rglob("__init__.py") if not path.read_text().startswith('"""')] == []


def test_the_small_install_has_the_same_version_and_bounds():
    full, small = (
        tomllib.loads((PACKAGE.parent / name / "pyproject.toml").read_text())["project"]
        for name in ("", "translate-only")
    )
    assert small["version"] == full["version"] and set(small["dependencies"]) < set(full["dependencies"])
    assert small["optional-dependencies"].items() < full["optional-dependencies"].items()
