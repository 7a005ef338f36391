import numpy as np

from nmt.base.results import LengthRange
from nmt.plots.curves import draw_bleu_by_length, draw_learning_curves


def points(line):
    return line.get_xydata().tolist()


def test_each_curve_has_the_rows_that_hold_its_value():
    rows = [{"step": 10, "loss": 5}, {"step": 20, "loss": 4, "valid_loss": 4.5, "valid_bleu": 31.26}]
    longer = [*rows, {"step": 30, "valid_loss": 4.25, "valid_bleu": 30}]
    figure = draw_learning_curves(["long", "_short", "none"], [longer, rows[:1], []])
    loss, bleu = figure.axes
    assert list(map(points, loss.lines[:3])) == [[[10, 5], [20, 4]], [[20, 4.5], [30, 4.25]], [[10, 5]]]
    assert list(map(points, bleu.lines)) == [[[20, 31.26], [30, 30]], [], []]
    names = [text.get_text() for text in figure.legends[0].get_texts()]
    assert names == ["long: best 31.3 at step 20", "_short", "none"]


def test_no_line_leads_to_a_range_of_few_lines():
    ranges = [LengthRange(1, 10, 400, [30, 20]), LengthRange(11, 20, 2, [10, 40])]
    [axes] = draw_bleu_by_length(["a", "b"], ranges).axes
    joined, alone = axes.lines[:2]
    np.testing.assert_array_equal(joined.get_ydata(), [30, np.nan])
    assert (points(alone), alone.get_fillstyle(), alone.get_linestyle()) == ([[1, 10]], "none", "None")
    assert axes.get_xticklabels()[1].get_text() == "11-20\n2 lines"
