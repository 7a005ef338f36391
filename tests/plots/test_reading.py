"""Getting around the report with a finger, the keyboard and the browser's Back button."""

from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from nmt.plots.entry import AttentionEntry
from tests.plots.browsing import cell, is_uncovered, listed, on_a_phone, readout, words


@pytest.fixture
def entries(inspection_of):
    """The second is wider and taller than the window."""
    long = " ".join(f"wo|rd{number}" if number % 10 == 5 else f"word{number}" for number in range(60))
    pairs = [("A cat", "Eine Katze"), (long, long), ("A dog", "Ein Hund"), ("Two dogs", "Zwei Hunde")]
    return [
        AttentionEntry(inspection_of(*pair, probability=1 / n), number=n)
        for n, pair in enumerate(pairs, start=1)
    ]


@on_a_phone
def test_a_tapped_cell_stays_until_a_tap_beside_it(page, open_report, entry):
    open_report([entry])
    for source, label in [(0, "A"), (2, "melts")]:
        cell(page, source, 0).tap()
        expect(readout(page)).to_contain_text(f"Ein and {label}: attention 0.")
    page.locator(".heatmap .scale").tap()
    expect(page.locator(".active")).to_have_count(0)


@on_a_phone
def test_a_long_readout_is_whole_and_leaves_its_word_in_sight(page, open_report, inspection_of):
    inspection = inspection_of(" ".join(f"Donaudampfer{number}" for number in range(15)), "x " * 30)
    open_report([AttentionEntry(replace(inspection, attention=np.full((31, 16), 1 / 16, np.float32)))])
    word = words(page, "target", "heatmap").nth(5)
    word.evaluate("word => scrollBy(0, word.getBoundingClientRect().y - 600)")
    word.tap()
    expect(readout(page).locator("bdi")).to_have_count(17)
    expect(readout(page)).to_be_in_viewport(ratio=1)
    assert readout(page).evaluate("box => box.scrollHeight <= box.clientHeight")
    assert is_uncovered(word)


def test_back_brings_the_controls_and_the_page_back_together(page, open_report, entries):
    open_report(entries)
    page.fill("#search", "dog")
    page.select_option("#sort", "confidence")
    page.locator("#list button").last.click()
    page.get_by_label("Scores").check()
    page.get_by_label("Pieces").check()
    cell(page, 1, 1).click()
    page.mouse.move(0, 0)
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#search"), page.input_value("#sort")) == ("dog", "confidence")
    assert (listed(page), page.text_content("#source")) == ([4, 3], "A dog")
    assert page.locator("label:has(:checked)").all_text_contents() == ["Scores", "Pieces"]
    expect(readout(page)).to_contain_text("▁Hund and ▁dog: score")


def test_switching_and_searching_keep_the_readers_place(page, open_report, entries):
    def place():
        return page.evaluate("[scrollY, document.querySelector('.cells').scrollLeft]")

    def switch(name):  # by the mouse, since `check` would scroll by itself
        box = page.get_by_label(name).bounding_box()
        page.mouse.click(box["x"] + 5, box["y"] + 5)

    open_report(entries)
    page.locator("#list button").nth(1).click()
    cell(page, 57, 45).click()
    before = place()
    assert min(before) > 0
    switch("Scores")
    assert place() == before
    expect(readout(page)).to_contain_text("word45 and word57: score")
    for search in "word", "nowhere", "":
        page.fill("#search", search)
    assert place() == before
    switch("Pieces")
    expect(readout(page)).to_contain_text("▁wo and ▁word57: score")
    assert is_uncovered(cell(page, 63, 49))


def test_the_arrow_keys_reach_every_cell_in_sight_of_its_labels(page, open_report, entries):
    open_report(entries[1:2])
    cell(page, 3, 3).hover()
    words(page, "source", "heatmap").first.focus()
    for keys, source, target in [
        (["ArrowDown"], 0, 0),
        (["PageDown"] * 5 + ["End"], 60, 50),
        (["ArrowLeft"] + ["PageUp"] * 4 + ["ArrowUp"], 59, 9),
        (["Home", "ArrowLeft", "ArrowDown", "ArrowRight"], 0, 10),
    ]:
        for key in keys:
            page.keyboard.press(key)
        expect(cell(page, source, target)).to_be_focused()
        label = words(page, "source", "heatmap").nth(source)
        expect(label).to_be_in_viewport()
        expect(readout(page)).to_contain_text(f"word{target} and {label.text_content()}:")
        row = words(page, "target", "heatmap").nth(target)
        assert all(map(is_uncovered, [cell(page, source, target), label, row]))
    expect(page.locator(".cursor")).to_have_css("stroke", "rgb(217, 101, 0)")
    page.keyboard.press("Escape")
    expect(page.locator(".cursor")).to_have_count(0)


def test_a_held_cell_stays_while_tab_passes_other_words(page, open_report, entry):
    open_report([entry])
    cell(page, 2, 1).click()
    page.keyboard.press("ArrowDown")
    for _ in range(3):
        page.keyboard.press("Shift+Tab")
    expect(page.get_by_label("Save the heatmap as SVG")).to_be_focused()
    assert page.locator(".heatmap .active").all_text_contents() == ["melts", "schmilzt"]


def test_a_phone_held_sideways_shows_the_list_and_paper_the_whole_drawings(page, open_report, entries):
    page.set_viewport_size({"width": 667, "height": 375})
    open_report(entries)
    expect(page.locator("#list button").nth(1)).to_be_in_viewport(ratio=1)
    page.locator("#list button").nth(1).click()
    expect(page.locator("#source")).to_be_in_viewport()
    page.emulate_media(media="print")
    last = page.locator(".word[data-source='60']:visible")
    expect(page.locator(".printed svg")).to_have_count(2)
    assert [word.bounding_box()["x"] < 667 for word in last.all()] == [True, True]
