"""What `import-linter` cannot see. Its contracts are in pyproject.toml."""

from collections import Counter
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "nmt"


def test_no_two_modules_share_a_name():
    modules = [path for path in PACKAGE.rglob("*.py") if path.stem != "__init__"]
    assert [name for name, count in Counter(path.stem for path in modules).items() if count > 1] == []


def test_every_package_says_its_job():
    assert [path for path in PACKAGE.rglob("__init__.py") if not path.read_text().startswith('"""')] == []
