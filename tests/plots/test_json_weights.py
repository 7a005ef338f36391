import json

import numpy as np

from nmt.base.links import Link, WordAlignment
from nmt.plots.entry import AttentionEntry
from nmt.plots.json_weights import save_weights


def test_the_export_holds_the_models_numbers_and_the_links(entry, tmp_path):
    save_weights([entry, AttentionEntry(entry.inspection)], tmp_path / "weights.json")
    full, plain = json.loads((tmp_path / "weights.json").read_text(encoding="utf-8"))
    for name in ("attention", "scores", "probabilities"):
        np.testing.assert_allclose(full["pieces"][name], getattr(entry.inspection, name), atol=1e-5)
    assert full["words"]["source"] == ["A", "snowman", "melts", "here", "</s>"]
    assert np.shape(full["words"]["attention"]) == (4, 5)
    assert full["links"][1] == {"source": 1, "target": 1, "confidence": 0.75}
    assert full["gold"] == {"sure": [[1, 1]], "possible": [[1, 1], [3, 2]]}
    assert full.keys() - plain.keys() == {"links", "gold"}


def test_a_paragraph_holds_no_number_that_was_never_computed(paragraph, tmp_path):
    source, target = paragraph.source, paragraph.target
    links = WordAlignment(source.text, target.text, source.words, target.words, [Link(3, 3, 0.5)])
    save_weights([AttentionEntry(paragraph, links)], tmp_path / "weights.json")
    text = (tmp_path / "weights.json").read_text(encoding="utf-8")
    assert "Infinity" not in text and "NaN" not in text
    [line] = json.loads(text)
    words, second = line["words"], line["sentences"][1]
    assert words["source"] == ["Dogs", "🐕", "run", ".", "Cats", "too", ".", "</s>"]
    assert [column for column, score in enumerate(words["scores"][0]) if score is None] == [1, 4, 5, 6]
    assert (words["probabilities"][1], set(words["scores"][1])) == (None, {None})
    assert (line["links"][0]["source"], second["links"][0]["source"]) == (4, 0)
    assert (line["uncovered"], line["guided"]) == (0.833333, False)
    np.testing.assert_allclose(second["pieces"]["scores"], paragraph.sentences[1].scores, atol=1e-5)
