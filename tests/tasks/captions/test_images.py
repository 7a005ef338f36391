import numpy as np
import pytest
from PIL import Image

from nmt import NmtError
from nmt.tasks.captions import cnn
from nmt.tasks.captions.cnn import read_image
from nmt.tasks.inputs import PICTURES, files_at, media_at

PIXELS = np.kron(np.array([[[200, 40, 40], [255, 255, 255], [40, 40, 200]]]), np.ones((16, 16, 1))).astype(
    np.uint8
)
PHOTO = Image.fromarray(PIXELS)


def read_back(image, path, **options):
    image.save(path, **options)
    return np.asarray(read_image(media_at(path), 224)).astype(int)


@pytest.mark.parametrize(
    ("mode", "suffix"), [("RGB", "jpg"), ("CMYK", "jpg"), ("P", "png"), ("RGBA", "webp")]
)
def test_every_colour_mode_gives_the_same_picture(tmp_path, mode, suffix):
    image = PHOTO.quantize() if mode == "P" else PHOTO.convert(mode)
    assert np.abs(read_back(image, tmp_path / f"a.{suffix}", quality=95) - PIXELS).mean() < 4


@pytest.mark.parametrize(("dtype", "level"), [(np.uint8, 100), (np.uint16, 100 * 257)])
def test_grey_keeps_its_level(tmp_path, dtype, level):
    assert (read_back(Image.fromarray(np.full((5, 5), level, dtype)), tmp_path / "a.png") == 100).all()


def test_what_is_transparent_is_white(tmp_path):
    rgba = np.dstack([PIXELS, np.full(PIXELS.shape[:2], 255, np.uint8)])
    rgba[:, 16:32] = 0
    np.testing.assert_array_equal(read_back(Image.fromarray(rgba), tmp_path / "a.png"), PIXELS)


def test_exif_turns_it_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    lying = PHOTO.transpose(Image.Transpose.ROTATE_90)
    assert np.abs(read_back(lying, tmp_path / "a.jpg", exif=exif, quality=95) - PIXELS).mean() < 4


@pytest.mark.parametrize("kept", [0, 0.1, 0.9])
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_a_cut_file_is_named(tmp_path, suffix, kept):
    path = tmp_path / f"a.{suffix}"
    Image.effect_noise((64, 64), 50).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(NmtError, match=path.name):
        read_image(media_at(path), 224)


def test_an_oversized_picture_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(cnn, "MOST_PIXELS", 700)
    with pytest.raises(NmtError, match="limit of 700 pixels"):
        read_back(PHOTO, tmp_path / "a.png")


def test_a_folder_gives_its_pictures_by_name(tmp_path):
    for name in "b.JPG", "a [1].png", "._a.png", "notes.txt":
        (tmp_path / name).touch()
    assert [file.name for file in files_at([tmp_path], PICTURES)] == ["a [1].png", "b.JPG"]
