import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nmt
from nmt.backends.choice import TESTED_MODEL, model_fingerprint
from nmt.model import decoder, encoder
from nmt.model.cell import CELLS
from nmt.settings.definition import ModelSettings

SOURCE = "The king finds a red ball."
ADDED_DECODER = '''class LazyDecoder(ConditionalDecoder):
    """It has blank lines."""

    def keys_of(self, states):
        return 0 * super().keys_of(states)


DECODERS: dict[str, type[Decoder]] = {
    "lazy": LazyDecoder,
'''


class DoubtingDecoder(decoder.ConditionalDecoder):
    def keys_of(self, states):
        return 0.5 * super().keys_of(states)


EDITS = {
    "encoder": lambda patch: patch.setattr(encoder, "SHORTCUT", 0.1),
    "decoder": lambda patch: patch.setitem(decoder.DECODERS, "conditional", DoubtingDecoder),
}


def test_the_fingerprint_is_that_of_the_model_that_these_tests_see():
    advice = f'nmt/model has changed. Once the other tests pass, set TESTED_MODEL = "{model_fingerprint()}"'
    assert model_fingerprint() == TESTED_MODEL, f"{advice} in nmt/backends/choice.py"


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("import torch\n", 'import torch  # a "comment"\n\n# and another\n', False),
        (
            "class Decoder(nn.Module):\n",
            'class Decoder(nn.Module):\n    """Of two\n\n    lines."""\n\n',
            False,
        ),
        ("DECODERS: dict[str, type[Decoder]] = {\n", ADDED_DECODER, False),
        ("torch.tanh(read)", "torch.relu(read)", True),
        ('"bahdanau": BahdanauDecoder', '"bahdanau": ConditionalDecoder', True),
        ("            output = output + ", "        output = output + ", True),
    ],
    ids=["comment", "docstring", "added decoder", "function", "table", "indentation"],
)
def test_the_fingerprint_follows_only_the_code_that_has_twins(tmp_path, old, new, counts):
    path = shutil.copytree(Path(decoder.__file__).parent, tmp_path / "model") / "decoder.py"
    code = path.read_text("utf-8")
    assert old in code
    path.write_text(code.replace(old, new), "utf-8")
    assert (model_fingerprint(path.parent) != model_fingerprint()) == counts


@pytest.mark.parametrize(("precision", "library"), [("auto", "numba"), ("float32", "torch")])
def test_a_backend_imports_only_its_own_library(taught_model, precision, library):
    program = f"""import sys, nmt
from nmt.backends.decoding import Decoding, SearchOptions
from nmt.store.folder import load_model
Decoding(load_model({str(taught_model)!r}), "cpu", 1, {precision!r}).search([[9, 3]], SearchOptions())
print(*{{"numba", "torch"}} & set(sys.modules))"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout.split() == [library], result.stderr


@pytest.mark.parametrize(("name", "table"), [("decoder", decoder.DECODERS), ("encoder_cell", CELLS)])
def test_the_settings_offer_every_entry_of_a_table(name, table):
    assert set(ModelSettings.model_fields[name].annotation.__args__) == set(table)


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_a_changed_network_translates_as_it_is_written(taught_model, monkeypatch, capsys, edit):
    before = nmt.Translator.load(taught_model, precision="float32").translate(SOURCE).score
    edit(monkeypatch)
    plain, auto = (
        nmt.Translator.load(taught_model, precision=one).translate(SOURCE) for one in ("float32", "auto")
    )
    assert before != plain.score == auto.score
    assert capsys.readouterr().err.count("plain PyTorch") == 1
