import json

import datasets
import pytest
from PIL import Image

from nmt import NmtError
from nmt.corpora.readers.corpus import Corpus
from nmt.tasks.captions.caption_tables import read_captions

EXPECTED = [(1, ['"NA", a café', "two"]), (2, ["007"])]  # each image's width, and its captions


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "val2017").mkdir()
    for width, _ in EXPECTED:
        Image.new("RGB", (width, 1)).save(tmp_path / "val2017" / f"{width} [a].png")
    return tmp_path


def read(location, columns=None):
    images = read_captions(Corpus(str(location), columns))
    return [(Image.open(image.file.open()).width, image.captions) for image in images]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", 'image\tcaption\n{1}\t"NA", a café\n{2}\t007\n./{1}\ttwo\n'),
        (
            "a.tsv",
            "\ufeffPhotos\r\n\r\nid\tCaption\tIMAGE\r\n"
            '1\t"NA", a cafe\u0301\t{1}\r\n\r\n2\ttwo\t{1}\r\n3\t007\t{2}',
        ),
        ("a.csv", 'image;caption\n{1};"""NA"", a café"\n{1};two\nimage;caption\n{2};007\n'),
    ],
)
def test_a_table_however_it_was_saved(folder, name, text):
    (folder / name).write_bytes(text.format(0, "val2017/1 [a].png", "val2017\\2 [a].png").encode())
    assert read(folder / name) == EXPECTED


@pytest.mark.parametrize("place", ["annotations/captions_val2017.json", "val2017/captions.json"])
def test_coco_json(folder, place):
    content = {
        "images": [{"id": width, "file_name": f"{width} [a].png"} for width, _ in EXPECTED],
        "annotations": [
            {"image_id": width, "caption": f"{text}\n"} for width, own in EXPECTED for text in own
        ],
    }
    (folder / place).parent.mkdir(exist_ok=True)
    (folder / place).write_text(json.dumps(content), encoding="utf-8-sig")
    assert read(folder / place) == EXPECTED


def test_a_hugging_face_data_set(folder):
    photos = [Image.new("RGB", (width, 1)) for width, _ in EXPECTED]
    columns = {"photo": photos, "captions": [own for _, own in EXPECTED], "note": ["x", "y"]}
    datasets.DatasetDict(train=datasets.Dataset.from_dict(columns)).save_to_disk(folder / "set")
    assert read(f"hf:{folder}/set:train") == EXPECTED
    assert read(f"hf:{folder}/set:train", ("photo", "note")) == [(1, ["x"]), (2, ["y"])]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tsv", "a.png\ta dog\n", "no header"),
        ("a.tsv", "image\tcaption\n", "no captioned images"),
        ("a.csv", "image,caption\na.png,a dog\na.png,a big, red dog\n", "line 3"),
        ("a.json", '{"images": []}', "lacks 'annotations'"),
        ("a.json", '{"images": [], "annotations": [{"image_id": 4}]}', "image 4"),
        ("a.json", "[" * 100_000, "not COCO"),
    ],
    ids=range(6),
)
def test_a_mistake_is_named(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(NmtError, match=message):
        read(tmp_path / name)
