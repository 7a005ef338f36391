from nmt.plots.curves import draw_learning_curve, save_learning_curve

HEADER = "step,seconds,loss,learning_rate,pieces_per_second,valid_loss,valid_bleu\n"


def points(line):
    return line.get_xydata().tolist()


def test_curves_skip_empty_cells_and_steps_that_a_resumed_run_repeats(tmp_path):
    metrics = tmp_path / "metrics.csv"
    metrics.write_text(HEADER + "10,1,5,,,,\n20,2,9,,,,\n20,3,4,,,4.5,31.26\n30,4,,,,4.25,30\n")
    loss, bleu = draw_learning_curve(metrics).axes
    assert points(loss.lines[0]) == [[10, 5], [20, 4]]
    assert points(loss.lines[1]) == [[20, 4.5], [30, 4.25]]
    assert points(bleu.lines[0]) == [[20, 31.26], [30, 30]]
    assert bleu.get_title("right") == "best 31.3 at step 20"


def test_a_run_without_steps_still_has_a_picture(tmp_path):
    (tmp_path / "metrics.csv").write_text(HEADER)
    save_learning_curve(tmp_path / "metrics.csv", tmp_path / "curve.png")
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
