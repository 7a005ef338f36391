import sys
from random import Random

import numpy as np
import pytest

import nmt
from tests.shapes import GRID, picture, write_cnn


@pytest.fixture(scope="module")
def captioner(shapes_model):
    return nmt.Captioner.load(shapes_model)


def test_it_names_unseen_shapes_and_looks_at_the_one_that_it_names(captioner):
    random, half = Random(99), GRID // 2
    images, references, corners = zip(*(picture(random) for _ in range(40)), strict=True)
    captions = list(captioner.caption_all(images))
    assert np.mean([caption.text == text for caption, text in zip(captions, references, strict=True)]) >= 0.9
    for shape, colour_word in enumerate([1, 5]):
        by_corner = [
            caption.attention[colour_word].reshape(2, half, 2, half).sum(axis=(1, 3)) for caption in captions
        ]
        assert (
            np.mean([shares[own[shape]] for shares, own in zip(by_corner, corners, strict=True)]) > 0.5
        )  # twice chance


def test_a_file_gives_what_its_image_gives_alone_and_in_plain_torch(captioner, shapes_model, tmp_path):
    images = [picture(Random(seed))[0] for seed in range(6)]
    images[5].save(tmp_path / "a.png")
    *_, together = captioner.caption_all(images)
    alone = nmt.Captioner.load(shapes_model, precision="float32").caption(tmp_path / "a.png")
    assert alone.words == together.words == together.text.split()
    np.testing.assert_allclose(alone.attention, together.attention, atol=0.1)


def test_an_unreadable_image_is_named(captioner, tmp_path):
    with pytest.raises(nmt.NmtError, match=r"missing\.jpg"):
        captioner.caption(tmp_path / "missing.jpg")


def test_another_network_is_refused(shapes_model, tmp_path):
    with pytest.raises(nmt.NmtError, match="other weights"):
        nmt.Captioner.load(shapes_model, network=write_cnn(tmp_path, seed=1))


def test_a_missing_extra_names_its_install_command(shapes_model, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(nmt.NmtError, match=r"pip install .*vision"):
        nmt.Captioner.load(shapes_model)


def test_each_task_refuses_the_others_model(shapes_model, toy_model):
    with pytest.raises(nmt.NmtError, match="nmt caption"):
        nmt.Translator.load(shapes_model)
    with pytest.raises(nmt.NmtError, match="nmt translate"):
        nmt.Captioner.load(toy_model)
