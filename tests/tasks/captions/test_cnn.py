import numpy as np
import pytest
import torch
from PIL import Image

from nmt import NmtError
from nmt.corpora.readers.corpus import Corpus
from nmt.settings.definition import ImageSettings
from nmt.tasks.captions.caption_tables import read_captions
from nmt.tasks.captions.cnn import Cnn
from nmt.tasks.features import CorpusFeatures
from tests.shapes import SIDE, write_cnn, write_table

CPU = "cpu"


def test_resnet_50_gives_the_grid_that_transformers_gives():
    from transformers import AutoImageProcessor, AutoModel

    try:
        cnn = Cnn(ImageSettings(), CPU)
    except NmtError as error:
        if "Cannot load" not in str(error):
            raise
        pytest.skip("microsoft/resnet-50 cannot be had")
    image = Image.merge(
        "RGB", [Image.linear_gradient("L"), Image.radial_gradient("L"), Image.new("L", (256, 256))]
    )
    image = image.resize((224, 224))
    inputs = AutoImageProcessor.from_pretrained("microsoft/resnet-50")(
        image, do_resize=False, return_tensors="pt"
    )
    with torch.no_grad():
        expected = AutoModel.from_pretrained("microsoft/resnet-50")(**inputs).last_hidden_state[0]
    [grid] = cnn([cnn.pixels(image)])
    np.testing.assert_allclose(grid.reshape(7, 7, 2048), expected.permute(1, 2, 0), rtol=2e-3, atol=2e-3)


def test_an_interrupted_pass_goes_on_and_the_cache_follows_content_and_network(tmp_path, caplog):
    images = [one.file for one in read_captions(Corpus(str(write_table(tmp_path, 20, seed=5))))]
    settings = ImageSettings(network=str(write_cnn(tmp_path / "cnn", seed=5)), size=SIDE)

    def computed(settings):
        caplog.clear()
        features = CorpusFeatures(Cnn(settings, CPU), 2)
        keys = features.check(images, "shapes")
        features.compute()
        expected = features.extractor([np.asarray(Image.open(image.open())) for image in images])
        np.testing.assert_allclose([features.cache[key] for key in keys], expected, atol=1e-2)
        return features.cache.path, caplog.text

    path, said = computed(settings)
    assert "20 images" in said
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 25 // 40])  # inside the thirteenth record
    assert "8 images" in computed(settings)[1]
    assert computed(settings)[1] == ""
    with path.open("r+b") as file:
        for place in 72, 200 + path.stat().st_size // 4:  # the first record's size, and another's features
            file.seek(place)
            file.write(b"damage")
    assert " 2 images" in computed(settings)[1]
    assert computed(settings)[1] == ""
    Image.new("RGB", (SIDE, SIDE), "yellow").save(tmp_path / "images" / "3.png")
    assert " 1 images" in computed(settings)[1]
    write_cnn(tmp_path / "cnn", seed=6)
    assert "20 images" in computed(settings)[1]
