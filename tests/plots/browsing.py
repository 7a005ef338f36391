"""What the tests of the reports read off a page."""

from contextlib import contextmanager

import pytest

PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
on_a_phone = pytest.mark.parametrize("page", [PHONE], indirect=True, ids=["phone"])


@contextmanager
def tab(browser, options, **listeners):
    """A new tab takes a second, so the tests that need no `options` share one, and leave it as it was."""
    is_open = browser.contexts and not options
    page = browser.contexts[0].pages[0] if is_open else browser.new_page(**options)
    size = page.viewport_size
    for event, listener in listeners.items():
        page.on(event, listener)
    try:
        yield page
    finally:
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
        if options:
            page.close()
        else:
            page.goto("about:blank")
            page.unroute_all()
            page.context.set_offline(False)
            page.mouse.move(0, 0)
            page.set_viewport_size(size)
            page.emulate_media(media="null", color_scheme="light")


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
