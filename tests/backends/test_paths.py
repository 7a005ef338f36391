import pytest

import nmt
from nmt.backends.choice import TESTED_MODEL, model_fingerprint
from nmt.backends.cpu.backward.self_check import can_be_tuned
from nmt.model import decoder, encoder
from nmt.model.cell import CELLS
from nmt.settings.definition import ModelSettings
from tests.networks import every_shape, random_network, random_sentences
from tests.toy import tiny_settings

SOURCE = "The king finds a red ball."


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


@pytest.mark.parametrize(("name", "table"), [("decoder", decoder.DECODERS), ("encoder_cell", CELLS)])
def test_the_settings_offer_every_entry_of_a_table(name, table):
    assert set(ModelSettings.model_fields[name].annotation.__args__) == set(table)


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_a_changed_network_translates_as_it_is_written(toy_model, monkeypatch, capsys, edit):
    before = nmt.Translator.load(toy_model, precision="float32").translate(SOURCE).score
    edit(monkeypatch)
    plain, auto = (
        nmt.Translator.load(toy_model, precision=one).translate(SOURCE) for one in ("float32", "auto")
    )
    assert before != plain.score == auto.score
    assert capsys.readouterr().err.count("plain PyTorch") == 1


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_a_changed_network_trains_as_it_is_written(toy_corpus, monkeypatch, capsys, edit):
    edit(monkeypatch)
    data = nmt.TranslationData(tiny_settings(toy_corpus))
    module, (source, target, *_) = nmt.TranslationModule(data), next(data.epochs.batches())
    module.configure_model()
    module.eval()
    assert module.summed_loss(source, target) == module.network.loss(source, target)
    assert "plain PyTorch" in capsys.readouterr().err


@every_shape
def test_an_unchanged_network_is_tuned_or_is_named(shape, capsys):
    network = random_network(shape | {"dropout": 0.3})
    assert can_be_tuned(network, *[random_sentences([4, 7])] * 2) or "do not know" in capsys.readouterr().err
