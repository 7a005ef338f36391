import json

import numpy as np

from nmt.plots.entry import Entry
from nmt.plots.export import save_weights


def test_the_export_holds_the_models_numbers_and_the_links(entry, tmp_path):
    save_weights([entry, Entry(entry.inspection)], tmp_path / "weights.json")
    full, plain = json.loads((tmp_path / "weights.json").read_text(encoding="utf-8"))
    for name in ("attention", "scores", "probabilities"):
        np.testing.assert_allclose(full["pieces"][name], getattr(entry.inspection, name), atol=1e-5)
    assert full["words"]["source"] == ["A", "snowman", "melts", "here", "</s>"]
    assert np.shape(full["words"]["attention"]) == (4, 5)
    assert full["links"][1] == {"source": 1, "target": 1, "confidence": 0.75}
    assert full["gold"] == {"sure": [[1, 1]], "possible": [[1, 1], [3, 2]]}
    assert full.keys() - plain.keys() == {"links", "gold"}
