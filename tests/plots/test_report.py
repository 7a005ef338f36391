"""The report, in a real browser with no network."""

from dataclasses import replace
from importlib.resources import files
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from nmt.base.translation import Flag, Match
from nmt.plots.entry import AttentionEntry, LinkEntry
from nmt.plots.report import DRAWING_SCRIPTS, describe_entry, notebook_html, save_report
from nmt.plots.weights import weights_of
from tests.plots.browsing import cell, listed, readout, words

SVG = "{http://www.w3.org/2000/svg}"


def shades(page):
    return page.locator(".cell").evaluate_all("all => all.map(c => +c.getAttribute('fill-opacity'))")


def saved_svg(page, view):
    with page.expect_download() as download:
        page.get_by_label(f"Save the {view} as SVG").click()
    return ElementTree.parse(download.value.path()).getroot()


def test_the_switches_show_the_models_numbers(page, open_report, entry):
    open_report([entry])
    assert words(page, "target").all_text_contents() == ["Ein", "Schneemann", "schmilzt", "</s>"]
    assert page.locator(".lines .number").all_text_contents() == ["0.80", "0.64", "0.80", "0.80"]
    np.testing.assert_allclose(shades(page), weights_of(entry.inspection).attention.ravel(), atol=1e-3)

    page.get_by_label("Pieces").check()
    assert words(page, "target", "heatmap").all_text_contents() == [
        "▁Ein",
        "▁Schnee",
        "mann",
        "▁schmilzt",
        "</s>",
    ]
    np.testing.assert_allclose(shades(page), entry.inspection.attention.ravel(), atol=1e-3)

    page.get_by_label("Scores").check()
    scores = entry.inspection.scores
    np.testing.assert_allclose(shades(page), (scores - scores.min()).ravel() / np.ptp(scores), atol=1e-3)
    cell(page, 1, 0).hover()
    expect(readout(page)).to_have_text(f"▁Ein and ▁snow: score {scores[0, 1]:.2f}")


def test_pointing_lights_up_the_partners_in_both_views(page, open_report, entry):
    open_report([entry])
    words(page, "target").nth(1).hover()
    row = weights_of(entry.inspection).attention[1]
    partners = [["A", "snowman", "melts"][column] for column in np.flatnonzero(row >= 0.05)]
    assert page.locator(".partner").all_text_contents() == partners * 2
    assert page.locator(".lines .line:not(.dimmed)").count() == len(partners)
    assert page.locator(".weight").first.text_content() == f"{row.max():.2f}"
    expect(readout(page)).to_contain_text(f"probability 0.64 · attention: snowman {row[1]:.2f}")

    page.mouse.move(0, 0)
    expect(page.locator(".partner, .active, .dimmed")).to_have_count(0)


def test_the_keyboard_reaches_words_with_their_links_and_gold_links(page, open_report, entry):
    open_report([entry], show="links")
    page.get_by_label("Save the lines as SVG").focus()
    for key, expected in [
        ("Tab", "A · links: Ein 0.90 · gold: none"),
        ("ArrowRight", "snowman · links: Schneemann 0.75 · gold: Schneemann"),
        ("Tab", "Ein · probability 0.80 · links: A 0.90 · gold: none"),
        ("Shift+Tab", "snowman · links: Schneemann 0.75 · gold: Schneemann"),
        ("End", "</s> · end of the sentence · links: none · gold: none"),
        ("ArrowLeft", "here · uncovered · links: none · gold: schmilzt (possible)"),
    ]:
        page.keyboard.press(key)
        expect(readout(page)).to_have_text(expected)
    assert page.locator(".lines .uncovered").all_text_contents() == ["here"]
    marks = [".heatmap .link", ".lines .link", ".heatmap .gold", ".heatmap .gold.sure"]
    assert [page.locator(mark).count() for mark in marks] == [3, 3, 2, 1]


def test_a_thousand_sentences_are_searched_sorted_and_drawn_one_at_a_time(page, open_report, inspection_of):
    entries = [AttentionEntry(inspection_of(f"Dog {n}", f"Hund {n}"), number=n) for n in range(1, 1001)]
    entries[499] = AttentionEntry(inspection_of("A cat", "Ein KÄTZCHEN", probability=0.1), number=500)
    entries[899] = AttentionEntry(inspection_of("A cat is left out of this one", "Katze"), number=900)
    open_report(entries)
    assert (page.locator(".heatmap").count(), listed(page)) == (1, list(range(1, 201)))
    page.get_by_text("Show more").click()
    assert listed(page) == list(range(1, 401))

    page.locator("#sort").select_option("confidence")
    expect(page.locator("#source")).to_have_text("A cat")
    page.locator("#sort").select_option("uncovered")
    assert listed(page)[:2] == [900, 500]
    page.locator("#list button").first.press("ArrowDown")
    expect(page.locator("#source")).to_have_text("A cat")

    for search, found in [("CAT", [900, 500]), ("cat kätz", [500]), (".*", [])]:
        page.locator("#search").fill(search)
        assert listed(page) == found
    expect(page.locator("#sentence")).to_be_hidden()
    expect(page.locator("#no-match")).to_have_text("Nothing in this report matches “.*”.")
    page.locator("#search").fill("#777")
    expect(page.locator("#source")).to_have_text("Dog 777")
    page.locator("#search").fill("")
    expect(page.locator("#list [aria-current=true]")).to_be_in_viewport()


@pytest.mark.parametrize("view", ["lines", "heatmap"])
def test_a_saved_view_is_a_figure_for_a_paper_even_in_the_dark(page, open_report, entry, view):
    page.emulate_media(color_scheme="dark")
    open_report([entry], show="links")
    words(page, "target").nth(1).click()
    svg = saved_svg(page, view)
    texts = {text.text: text.get("fill") for text in svg.iter(f"{SVG}text")}
    assert texts["snowman"] == texts["Schneemann"] == "rgb(27, 36, 48)"
    assert svg[0].get("fill") == "rgb(255, 255, 255)"
    legend = {"word link", "sure gold link", "probability of the target word", "uncovered source word"}
    assert legend | {"Attention learnt alone, without word links."} <= texts.keys()
    links = [element for element in svg.iter() if "link" in element.get("class", "")]
    assert [(link.get("fill"), link.get("stroke")) for link in links] == [("none", "rgb(217, 101, 0)")] * 4
    [[box, label]] = [group for group in svg.iter() if group.get("class") == "word active"]
    assert (label.text, box.get("fill"), box.get("fill-opacity")) == ("Schneemann", "rgb(255, 215, 94)", "1")


def test_the_page_says_what_is_left_out_and_what_its_terms_mean(page, open_report, entry):
    open_report(
        [replace(entry, inspection=replace(entry.inspection, guided=True))], left_out=["Line 2 is blank."]
    )
    page.get_by_text("Left out of this report (1)").click()
    expect(page.get_by_text("Line 2 is blank.")).to_be_visible()
    expect(page.locator("#note")).to_have_text("Attention guided by word links in training.")
    page.get_by_text("What do these mean?").click()
    assert page.locator("#help b:visible").all_text_contents()[:3] == ["Confidence", "Uncovered", "</s>"]
    expect(page.locator("#help li").first).to_be_in_viewport()


def test_each_sentence_of_a_line_has_its_own_drawings(page, open_report, paragraph):
    open_report([AttentionEntry(paragraph)], show="scores")
    first, second = page.locator("section").all()
    assert words(first, "source", "heatmap").all_text_contents() == ["Dogs", "🐕", "run", ".", "</s>"]
    assert words(second, "target", "heatmap").all_text_contents() == ["Katzen", "auch", ".", "</s>"]
    assert first.locator(".cell").count() == 4 * 4
    cell(second, 0, 1).click()
    expect(readout(page)).to_have_text(f"auch and Cats: score {paragraph.sentences[1].scores[1, 0]:.2f}")
    words(first, "source").nth(1).click()
    expect(readout(page)).to_have_text("🐕 · copied without the model, so it has no numbers")
    cell(first, 0, 0).press("ArrowRight")
    expect(cell(first, 2, 0)).to_be_focused()


def test_another_page_can_draw_one_line_without_the_list(page, entry):
    folder = files("nmt.plots") / "page"
    page.add_style_tag(content=(folder / "report.css").read_text("utf-8"))
    page.add_script_tag(content="\n".join((folder / name).read_text("utf-8") for name in DRAWING_SCRIPTS))
    draw = "line => new LineView(add(document.body, 'main')).show(line, 'links', 'words')"
    page.evaluate(draw, describe_entry(entry))
    words(page, "source").nth(1).click()
    expect(readout(page)).to_have_text("snowman · links: Schneemann 0.75 · gold: Schneemann")


def test_markup_in_a_sentence_or_the_title_stays_text(page, open_report, inspection_of):
    source, target = "</script> <!--<script> $script", '<img/src/onerror=alert(1)> "&amp; \x01'
    entry = AttentionEntry(inspection_of(source, target), tokenized=True)
    open_report([entry, entry], title="</title><img> $inputs", left_out=[f"{source} {target}"])
    assert page.title() == "</title><img> $inputs"
    assert page.locator(".text").all_text_contents() == [source, target]
    assert words(page, "source").all_text_contents()[:-1] == source.split()
    assert page.locator("img").count() == 0
    assert "<img/src/onerror=alert(1)>" in saved_svg(page, "lines").itertext()


def test_right_to_left_text_runs_from_the_right(page, open_report, inspection_of):
    open_report([AttentionEntry(inspection_of("Tom يركض على العشب", "Tom runs on grass"))])
    expect(page.locator("#source")).to_have_attribute("dir", "rtl")
    for side, view, order in [("source", "lines", -1), ("source", "heatmap", -1), ("target", "lines", 1)]:
        lefts = [word.bounding_box()["x"] for word in words(page, side, view).all()]
        assert lefts == sorted(lefts)[::order]
    words(page, "source").first.press("ArrowLeft")
    expect(words(page, "source").nth(1)).to_be_focused()


def test_a_narrow_dark_screen_scrolls_the_drawings_and_not_the_page(page, open_report, inspection_of):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    long = " ".join(["word"] * 60)
    open_report([AttentionEntry(inspection_of(long, long))] * 2)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 30)")
    expect(words(page, "source").first.locator("text")).to_have_css("fill", "rgb(230, 234, 240)")


def test_a_notebook_shows_several_results_each_with_what_it_has(page, entry):
    empty = replace(entry.alignment, target="", target_spans=[], links=[])
    page.set_content("".join(map(notebook_html, [entry.inspection, entry.alignment, empty])))
    attention, links, _ = page.frames[1:]
    assert attention.locator("label:visible").all_text_contents() == [
        "Attention",
        "Scores",
        "Words",
        "Pieces",
    ]
    assert links.locator("label:visible").all_text_contents() == ["Links", "Words"]
    words(links, "source").nth(1).hover()
    expect(readout(links)).to_have_text("snowman · links: Schneemann 0.75")
    assert attention.evaluate("document.documentElement.scrollHeight <= innerHeight")


def test_a_word_models_heatmap_is_its_link_probabilities(page, open_report, entry):
    probabilities = np.linspace(0.1, 1, 12, dtype=np.float32).reshape(3, 4)
    open_report([LinkEntry(entry.alignment, probabilities, entry.gold, number) for number in (2, 5)])
    assert shades(page) == pytest.approx(probabilities.ravel(), abs=0.01)
    assert listed(page) == [2, 5]
    expect(page.get_by_label("Links", exact=True)).to_be_checked()


def test_saved_scores_are_named_and_saved_labels_are_whole(page, open_report, inspection_of):
    long = "Donaudampfschifffahrtsgesellschaftskapitän"
    page.set_viewport_size({"width": 360, "height": 400})
    open_report([AttentionEntry(inspection_of(f"A {long}", f"Ein {long}"))], show="scores")
    assert "…" in words(page, "source", "heatmap").nth(1).text_content()
    lines, heatmap = (list(saved_svg(page, view).itertext()) for view in ("lines", "heatmap"))
    assert lines.count(long) == heatmap.count(long) == 2
    assert "score, before the softmax" in lines and not any("attention" in text for text in lines)


def test_lines_from_the_memory_or_with_warnings_are_marked(page, open_report, entry):
    flag = Flag("length", "the translation is <short>")
    marked = [replace(entry, match=Match("a", "b", likeness)) for likeness in (1, 0.57)]
    open_report([*marked, entry, replace(entry, warnings=[flag])])
    assert [one.locator(".mark").all_text_contents() for one in page.locator("#list li").all()] == [
        ["From the memory (100% match)"],
        ["Partly from the memory (57% match)"],
        [],
        ["⚠\ufe0e 1 warning"],
    ]
    expect(page.locator("#marks")).to_contain_text("From the memory")
    page.locator("#list button").last.click()
    expect(page.locator("#marks")).to_have_text("⚠\ufe0e the translation is <short>")


def test_models_stand_side_by_side_on_one_scale(page, tmp_path, inspection_of):
    one, other = inspection_of("A snow|man", "Ein Schneemann"), inspection_of("A snowman", "Der Mann")
    other = replace(other, scores=3 * other.scores)
    row = [AttentionEntry(one), AttentionEntry(other)]
    save_report([row], tmp_path / "both.html", "Both", "scores", "pieces", names=["gru", "<lstm>"])
    page.goto((tmp_path / "both.html").as_uri())
    left, right = (view.bounding_box() for view in page.locator(".heatmap").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]
    scores = np.concatenate([one.scores.ravel(), other.scores.ravel()])
    np.testing.assert_allclose(shades(page), (scores - scores.min()) / np.ptp(scores), atol=1e-3)
    cell(page, 2, 0).first.hover()
    assert page.locator(".lines .active").all_text_contents() == ["man", "▁Ein", "▁snowman"]
    expect(readout(page).locator("span")).to_contain_text(["gru: ▁Ein and man", "<lstm>: ▁snowman"])
