import re
import shlex
from pathlib import Path

import pytest

from nmt.cli.main import _parse
from nmt.cli.train import settings_from

ROOT = Path(__file__).parents[1]
every_page = pytest.mark.parametrize(
    "page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]), ids=lambda p: p.name
)


@every_page
def test_every_command_has_flags_and_settings_that_exist(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", "")
    for line in re.findall(r"^    (?:.*\| )?nmt ([^|>#\n]*)", text, re.MULTILINE):
        if "..." not in (words := shlex.split(line)):
            args = _parse(words)
            assert words[0] != "train" or settings_from(args)


@every_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    prose = re.sub(r"`\[[^`]*`", "", page.read_text(encoding="utf-8"))  # an example of a link is none
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], (
                target
            )


@every_page
def test_every_file_of_the_project_that_is_named_exists(page):
    named = re.findall(r"\b(?:nmt|tests|benchmarks|configs)/[\w/-]+\.\w+", page.read_text(encoding="utf-8"))
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
