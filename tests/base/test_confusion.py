from nmt.base.results import Confusion


def test_recall_is_averaged_over_the_classes_that_occur_and_no_answer_is_wrong():
    confusion = Confusion(["a", "b", "c"], ["a", "a", "a", "a", "b"], ["a", "a", "c", "", "b"])
    assert (confusion.accuracy, confusion.average_recall) == (60, 75)
    assert confusion.recalls == {"a": 50, "b": 100}
    assert confusion.counts.tolist() == [[2, 0, 1], [0, 1, 0], [0, 0, 0]]
