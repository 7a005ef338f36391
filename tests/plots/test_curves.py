from nmt.plots.curves import draw_learning_curve


def points(line):
    return line.get_xydata().tolist()


def test_each_curve_has_the_rows_that_hold_its_value():
    rows = [{"step": 10, "loss": 5}, {"step": 20, "loss": 4, "valid_loss": 4.5, "valid_bleu": 31.26}]
    loss, bleu = draw_learning_curve([*rows, {"step": 30, "valid_loss": 4.25, "valid_bleu": 30}]).axes
    assert points(loss.lines[0]) == [[10, 5], [20, 4]]
    assert points(loss.lines[1]) == [[20, 4.5], [30, 4.25]]
    assert points(bleu.lines[0]) == [[20, 31.26], [30, 30]]
    assert bleu.get_title("right") == "best 31.3 at step 20"


def test_a_run_without_steps_has_empty_axes():
    assert [points(axes.lines[0]) for axes in draw_learning_curve([]).axes] == [[], []]
