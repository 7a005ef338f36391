"""The plain backend as a GPU runs it: few transfers, few copies, and batches that suit its memory."""

from collections import Counter
from functools import wraps

import numpy as np
import pytest
import torch

import nmt
from nmt.backends.plain.plain_backend import MOST_GPU_ROWS, gpu_rows
from nmt.backends.plain.plain_stepper import PlainStepper
from nmt.base.pieces import END
from nmt.model.decoder import DecoderState
from nmt.search.beam import beam_search
from nmt.search.search_options import SearchOptions
from tests.networks import random_network, random_sentences, stored
from tests.toy import toy_pairs, write_corpus

GIGABYTE = 1 << 30
PAIRS = toy_pairs(24, seed=5)


@pytest.fixture
def calls(monkeypatch):
    counts = Counter()

    def count(owner, name):
        original = getattr(owner, name)
        counting = wraps(original)(lambda *given: counts.update([name]) or original(*given))
        monkeypatch.setattr(owner, name, counting)

    for owner, name in (torch.Tensor, "cpu"), (PlainStepper, "step"), (DecoderState, "select"):
        count(owner, name)
    return counts


@pytest.mark.parametrize("help_from", ["nothing", "glossary", "memory", "partner"])
def test_it_translates_as_the_plain_path_does_and_no_wrapper_adds_a_wait(
    taught_model, gpu, calls, tmp_path, help_from
):
    models, sources = [taught_model] * (1 + (help_from == "partner")), [source for source, _ in PAIRS]
    options = {
        "glossary": {"glossary": {"king": "Kaiser", "ball": "Reifen"}},
        "memory": {"memory": write_corpus(tmp_path / "memory", [(f"{s} Yes.", t) for s, t in PAIRS[::2]])},
    }.get(help_from, {})
    plain, translator = (
        nmt.Translator.load(models, device=device, precision="float32", **options)
        for device in ("cpu", "cuda")
    )
    expected = list(plain.translate_all(sources))
    calls.clear()
    found = list(translator.translate_all(sources))
    assert [one.text for one in found] == [one.text for one in expected]
    assert calls["step"] < calls["cpu"] <= 2 * calls["step"] + len(sources) // 2  # and one at a length limit


def test_a_batch_follows_the_memory_and_the_model():
    narrow, wide = ([stored(random_network(vocab_size=size))] for size in (4_000, 32_000))
    assert gpu_rows(wide, 2 * GIGABYTE) < gpu_rows(narrow, 2 * GIGABYTE) < gpu_rows(narrow, 80 * GIGABYTE)
    assert gpu_rows(narrow, 80 * GIGABYTE) == MOST_GPU_ROWS


def test_the_memory_is_copied_only_as_the_beam_opens(calls):
    beam_search(
        PlainStepper(random_network(), [END]), random_sentences([5, 8]).numpy(), [9, 9], SearchOptions(4)
    )
    assert (calls["step"], calls["select"]) == (9, 1)


def test_any_reordering_gives_each_row_its_own_past():
    network, random = (
        random_network({"lexicon": True, "phrases": True, "decoder_layers": 2}),
        np.random.default_rng(0),
    )
    stepper, sources = PlainStepper(network), random_sentences([5, 8, 3, 6]).numpy()
    state, owners, written = stepper.start(sources), np.arange(4), np.zeros((4, 0), np.int64)
    # Open the beam, reverse each sentence's rows, leave a seat empty, fill it again, and mix the sentences.
    every = np.arange(20)
    for rows in every // 5, every.reshape(4, 5)[:, ::-1].ravel(), every[1:], np.r_[0, :19], every * 7 % 20:
        state, owners = stepper.reorder(state, rows), owners[rows]
        written = np.column_stack([written[rows], random.integers(END + 1, 53, len(rows))])
        state, distribution, *_ = stepper.step(state, written[:, -1])
        alone = stepper.start(sources[owners])
        for pieces in written.T:
            alone, expected, *_ = stepper.step(alone, pieces)
        np.testing.assert_allclose(distribution.all(), expected.all(), atol=1e-4)
