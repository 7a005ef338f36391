import numpy as np
import pytest
from playwright.sync_api import expect

from nmt.base.results import Classification, Confusion
from nmt.tasks.classes.class_figures import (
    Decision,
    Spectrogram,
    draw_clip,
    draw_confusion,
    draw_words,
)
from nmt.tasks.reports import save_exhibits
from nmt.text.words import word_spans
from tests.plots.browsing import on_a_phone

LABEL, TEXT = "$\\x$ </script><b>", "so <b>good"
PROBABILITIES = {"bad": 0.25, LABEL: 0.75}
WORDS = Classification(LABEL, PROBABILITIES, np.array([0.1, 0, 0.2, 0, 0.7], np.float32), word_spans(TEXT))
# Ten minutes, with all the weight on one moment after 450 seconds.
CLIP = Classification(LABEL, PROBABILITIES, (np.arange(30_000) == 22_510).astype(np.float32), [])
SPECTROGRAM = Spectrogram(np.zeros((64, 100)), 600)


def test_a_peak_in_a_long_clip_is_drawn_at_its_time(tmp_path):
    figure = draw_clip(SPECTROGRAM, CLIP)
    values, edges, _ = figure.axes[0].patches[0].get_data()
    assert (values.max(), edges[values.argmax()], figure.axes[1].get_xlim()) == (1, 450, (0, 600))
    figure.savefig(tmp_path / "a.png")  # the label is no valid maths


def test_each_word_stands_under_a_bar_of_its_weight(tmp_path):
    [axes] = draw_words(TEXT, WORDS).axes
    places = {text.get_text(): text.get_position()[0] for text in axes.texts}
    highest = max(axes.patches, key=lambda bar: bar.get_height())
    assert highest.get_center()[0] == pytest.approx(places["good"])
    assert axes.patches[0].get_height() == pytest.approx(highest.get_height() / 7)
    axes.figure.savefig(tmp_path / "a.png")


def test_the_confusion_matrix_has_labels_in_its_rows(tmp_path):
    figure = draw_confusion(Confusion(["a", LABEL], ["a", "a"], [LABEL, LABEL]))
    assert [(text.get_position(), text.get_text()) for text in figure.axes[0].texts] == [((1, 0), "2")]
    figure.savefig(tmp_path / "a.png")


def test_the_report_reads_out_a_words_weight_and_a_moments_time(page, tmp_path):
    decisions = [Decision(1, TEXT, WORDS), Decision(2, "a.wav", CLIP, SPECTROGRAM)]
    save_exhibits("Classes", decisions, tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("#classes li")).to_have_text([f"75.0% {LABEL}", "25.0% bad"])
    page.locator("#words button").last.hover()
    expect(page.locator("#readout")).to_have_text("good: weight 0.7")
    page.fill("#search", "a.wav")
    page.locator("#weights image").hover()
    expect(page.locator("#readout")).to_contain_text("300.")
    expect(page.locator("#weights text").nth(6)).to_have_text("600")


@on_a_phone
def test_a_tapped_word_or_moment_stays_and_the_keys_move_it(page, tmp_path):
    clip = Classification(LABEL, PROBABILITIES, np.array([0.1, 0.6, 0.3], np.float32), [])
    decisions = [Decision(1, TEXT, WORDS), Decision(3, "a.wav", clip, SPECTROGRAM)]
    save_exhibits("Classes", decisions, tmp_path / "report.html", ["Line 2 is blank."])
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("#left-out li")).to_have_text("Line 2 is blank.")
    page.locator("#words button").first.tap()
    expect(page.locator("#readout")).to_have_text("so: weight 0.1")
    page.locator("#list button").last.tap()
    page.locator("#weights image").tap()
    expect(page.locator("#readout")).to_have_text("300.00 s: weight 0.6")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#readout")).to_have_text("500.00 s: weight 0.3")
