from nmt.alignment.word_model.units import find_compounds, unit_spans


def units(text, compounds):
    return [text[start:end] for start, end in unit_spans(text, compounds)]


def test_the_more_frequent_of_two_overlapping_compounds_wins():
    assert units("東京都 in 京都", {"東京": 9, "京都": 5}) == ["東京", "都", "in", "京都"]
    assert units("東京都", {"東京": 5, "京都": 9}) == ["東", "京都"]


def test_segmented_text_keeps_its_words():
    compounds = find_compounds({"图书馆": 5, "我": 20, "学校": 5, "。": 20}.items())
    assert units("我 图书馆 。", compounds) == ["我", "图书馆", "。"]


def test_spaced_scripts_have_no_compounds():
    assert find_compounds({"Mädchen": 50, "학교에": 50, "é": 50}.items()) == {}
