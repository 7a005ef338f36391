"""What the tests of the reports read off a page."""

import pytest

PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
on_a_phone = pytest.mark.parametrize("page", [PHONE], indirect=True, ids=["phone"])


def words(page, side, view="lines"):
    return page.locator(f".{view} .word[data-{side}]")


def cell(page, source, target):
    return page.locator(f".cell[data-source='{source}'][data-target='{target}']")


def readout(page):
    return page.locator(".readout p")


def listed(page):
    return [int(text.split()[0][1:]) for text in page.locator("#list .measures").all_text_contents()]


def is_uncovered(locator):
    """Whether the element's middle is on the screen, with nothing over it."""
    return locator.evaluate(
        """element => {
            const { x, y, width, height } = element.getBoundingClientRect();
            const isAbove = y + height <= document.querySelector(".readout p").getBoundingClientRect().y;
            return isAbove && element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }"""
    )
