import pickle
from dataclasses import replace
from itertools import pairwise

import matplotlib.image
import numpy as np
import pytest
from matplotlib.figure import Figure

import nmt
from nmt.base.errors import NmtError
from nmt.base.links import Link, WordAlignment
from nmt.plots import figures as fonts
from nmt.plots.entry import AttentionEntry
from nmt.plots.figures import COLOURS, Look
from nmt.plots.heatmap import Heatmap, draw_heatmap, heatmap_of, save_heatmap, side_by_side
from nmt.plots.panel import Panel

# Matplotlib reports a glyph that it cannot draw as a warning.
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def heatmap(inspection_of):
    return heatmap_of(AttentionEntry(inspection_of("A dog runs|.", "Ein Hund renn|t|.")))


def labelled(source, target):
    return Heatmap([Panel(source, target, np.full((len(target), len(source)), 0.5, np.float32))])


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF")])
def test_the_suffix_picks_the_format_and_the_bytes_repeat(heatmap, tmp_path, name, start):
    save_heatmap(heatmap, tmp_path / name)
    first = (tmp_path / name).read_bytes()
    save_heatmap(heatmap, tmp_path / name)
    assert first.startswith(start)
    assert first == (tmp_path / name).read_bytes()
    assert b"/Type3" not in first


def test_an_unknown_suffix_is_refused(heatmap, tmp_path):
    with pytest.raises(NmtError, match=r"\.png, \.svg or \.pdf"):
        save_heatmap(heatmap, tmp_path / "a.bmp")
    assert not list(tmp_path.iterdir())


def test_each_cell_has_its_colour_beside_its_labels(tmp_path):
    values = np.array([[0, 0.25, 0.75], [1, 0, 0]], np.float32)
    heatmap = Heatmap([Panel(["a", "b", "c"], ["x", "y"], values)])
    save_heatmap(heatmap, tmp_path / "a.png")
    pixels = matplotlib.image.imread(tmp_path / "a.png")
    figure = draw_heatmap(heatmap)
    grid = figure.axes[0]
    for column, across in enumerate(grid.get_xticks()):
        for row, down in enumerate(grid.get_yticks()):
            x, y = grid.transData.transform((across, down))
            expected = COLOURS(values[row, column])
            np.testing.assert_allclose(pixels[-round(y), round(x)], expected, atol=0.01)
    assert grid.yaxis_inverted()


@pytest.mark.parametrize("words", [5, 60])
def test_labels_are_legible_apart_and_inside_a_page(words):
    labels = [f"Sprung{number}" for number in range(words)]
    figure = draw_heatmap(labelled(labels, labels))
    figure.draw_without_rendering()
    grid = figure.axes[0]
    assert figure.get_figwidth() < 7.2
    for label in grid.get_xticklabels() + grid.get_yticklabels():
        assert label.get_fontsize() >= 6
        assert all(figure.bbox.contains(*corner) for corner in label.get_window_extent().corners())
    rows = [label.get_window_extent() for label in grid.get_yticklabels()]
    assert all(upper.y0 - lower.y0 > 0.9 * upper.height for upper, lower in pairwise(rows))


@pytest.mark.parametrize("label", ["constitutional", "illiterately-illicit", "Donaudampfschifffahrt"])
def test_small_labels_are_not_cut_off_in_the_file(tmp_path, label):
    save_heatmap(labelled([label, *"x" * 60], [label]), tmp_path / "a.png")
    pixels = matplotlib.image.imread(tmp_path / "a.png")
    assert all((edge == 1).all() for edge in (pixels[:4], pixels[-4:], pixels[:, :4], pixels[:, -4:]))


def test_a_sure_gold_link_is_a_dot_and_a_possible_one_a_ring(entry):
    marks = draw_heatmap(heatmap_of(entry)).axes[0].patches
    assert [(mark.center, mark.get_facecolor() == (1, 1, 1, 1)) for mark in marks] == [
        ((1.5, 1.5), False),
        ((3.5, 2.5), True),
    ]


def test_scores_and_links_are_drawn_on_request(inspection_of):
    inspection = inspection_of("A dog", "Ein Hu|nd")
    links = WordAlignment("A dog", "Ein Hund", [(0, 1), (2, 5)], [(0, 3), (4, 8)], [Link(1, 1, 0.9)])
    heatmap = heatmap_of(AttentionEntry(inspection, links), "scores", "pieces")
    mesh, squares = draw_heatmap(heatmap).axes[0].collections
    np.testing.assert_allclose(mesh.get_array(), inspection.scores, atol=1e-5)
    assert [tuple(path.vertices[0].astype(int)) for path in squares.get_paths()] == [(1, 1), (1, 2)]


def test_each_sentence_has_a_panel_and_the_figure_says_what_it_shows(paragraph):
    figure = draw_heatmap(heatmap_of(AttentionEntry(paragraph), "scores"))
    first, second = figure.axes[:2]
    assert [label.get_text() for label in second.get_xticklabels()] == ["Cats", "too", ".", "</s>"]
    np.testing.assert_allclose(second.collections[0].get_array(), paragraph.sentences[1].scores, atol=1e-5)
    assert first.collections[0].get_array().mask.all(axis=0).tolist() == [False, True, False, False, False]
    [legend] = figure.texts
    assert legend.get_text().startswith("Attention learnt alone")
    boxes = [part.get_tightbbox() for part in (first, second, legend)]
    assert all(upper.y0 > lower.y1 > lower.y0 > 0 for upper, lower in pairwise(boxes))


def test_dollar_signs_are_not_mathematics(tmp_path):
    heatmap = labelled([r"$\nonsense{$", "$5$"], ["$x^2$"])
    save_heatmap(heatmap, tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_text().count('xlink:href="#DejaVuSans-7"') == 6  # the font's $


@pytest.mark.parametrize(("label", "region"), [("강아지", "KR"), ("犬が走る", "JP"), ("这只狗", "SC")])
def test_east_asian_labels_need_no_set_up(tmp_path, caplog, label, region):
    assert fonts.fonts_for([label]) == fonts.Fonts(["sans-serif", f"Noto Sans CJK {region}"], frozenset())
    save_heatmap(labelled([label], ["dog"]), tmp_path / "a.png")
    assert not caplog.records


def test_missing_glyphs_give_one_warning_for_all_figures(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(fonts, "_warned_of", [])
    for unassigned in ["\U000e0fa0\U000e0fa1", "\U000e0fa2"]:
        save_heatmap(labelled([f"a{unassigned}"], [unassigned]), tmp_path / "a.png")
    assert len(caplog.records) == 1
    assert "U+E0FA0, U+E0FA1" in caplog.text


@pytest.mark.parametrize("size", [(2.5, None), (5, 2)])
def test_a_figure_has_the_size_and_the_look_that_are_asked_for(heatmap, size):
    figure = draw_heatmap(heatmap, Look(*size, cmap="Greys", style="dark_background", footnote=False))
    drawn = figure.get_tightbbox()
    assert figure.get_figwidth() == size[0] and size[1] in (None, figure.get_figheight())
    assert drawn.p0.min() > 0 and min(spare := figure.get_size_inches() - drawn.p1) > 0 and max(spare) < 0.15
    assert figure.axes[0].collections[0].get_cmap().name == "Greys"
    assert (figure.get_facecolor(), figure.texts) == ((0, 0, 0, 1), [])


def test_models_stand_side_by_side_on_one_scale(inspection_of):
    plain = inspection_of("A dog", "Ein Hund")
    guided = replace(plain, scores=plain.scores + 10, guided=True)
    entries = [AttentionEntry(plain), AttentionEntry(guided)]
    figure = draw_heatmap(side_by_side(entries, ["plain", "guided"], "scores", "words"))
    left, right, _ = figure.axes
    for grid in left, right:
        assert grid.collections[0].get_clim() == pytest.approx((plain.scores.min(), guided.scores.max()))
    assert left.get_tightbbox().x1 < right.get_tightbbox().x0 and right.get_title() == "guided"
    assert "guided: Attention guided" in figure.texts[0].get_text()


def test_a_persons_picture_is_replaced_only_on_request(heatmap, tmp_path):
    (path := tmp_path / "photo.png").write_bytes(b"\x89PNG of a person's own")
    with pytest.raises(NmtError, match="--overwrite"):
        save_heatmap(heatmap, path)
    assert path.read_bytes().endswith(b"own")


def test_every_result_is_drawn_on_the_users_axes_in_their_style(toy_model):
    translator = nmt.Translator.load(toy_model)
    translation = translator.translate("The king finds a ball.")
    results = [translation, translator.inspect(translation.source), translation.alignment]
    with matplotlib.rc_context({"image.cmap": "magma", "font.family": "serif", "xtick.labelsize": 13}):
        for result, ax in zip(results, Figure().subplots(3), strict=True):
            assert nmt.heatmap(result, ax, colorbar=False) is ax
            label, mesh = ax.get_xticklabels()[1], ax.collections[0]
            assert (label.get_text(), label.get_fontfamily(), label.get_fontsize()) == ("king", ["serif"], 13)
            assert (mesh.get_cmap().name, mesh.get_array()[1].argmax()) == ("magma", 1)
    ax = nmt.heatmap(pickle.loads(pickle.dumps(translation)), pieces=True)
    np.testing.assert_array_equal(ax.collections[0].get_array(), translation.attention)
    assert matplotlib.pyplot.gcf() is ax.figure  # so a notebook shows it
    matplotlib.pyplot.close(ax.figure)
