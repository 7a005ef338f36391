import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from nmt.base.results import Caption
from nmt.tasks.captions.caption_figures import Photo, draw_overlays
from nmt.tasks.reports import save_exhibits

WORDS = ["$a$", "</script><img onerror=x>"]
# The first word looks at the top right, and the second at the bottom left.
CAPTION = Caption(" ".join(WORDS), -0.5, WORDS, np.eye(9, dtype=np.float32)[[2, 6]].reshape(2, 3, 3))
WHITE = Image.new("RGB", (300, 100), "white")


def bright_corners(pixels):
    return [(row, column) for row in (3, -4) for column in (3, -4) if pixels[row, column, 0] > 128]


def test_each_word_lights_its_place_in_a_photo_of_its_own_proportions():
    plain, *panels = draw_overlays(WHITE, CAPTION).axes
    assert plain.images[0].get_array().shape == (100, 300, 3)
    assert [bright_corners(panel.images[0].get_array()) for panel in panels] == [[(3, -4)], [(-4, 3)]]
    assert panels[0].get_title() == "$a$"


def test_pointing_or_the_keyboard_lights_a_words_place(page, tmp_path):
    def shown():
        return bright_corners(np.asarray(Image.open(io.BytesIO(page.locator("#photo").screenshot()))))

    save_exhibits(
        "Captions", [Photo(n, f"<b>{n}.jpg", WHITE, CAPTION) for n in (1, 2)], tmp_path / "report.html"
    )
    page.goto((tmp_path / "report.html").as_uri())
    words = page.locator("#words button")
    expect(words).to_have_text(WORDS)
    assert len(shown()) == 4
    words.nth(1).focus()
    assert shown() == [(-4, 3)]
    words.nth(0).hover()
    assert shown() == [(3, -4)]
    page.fill("#search", "2.jpg")
    expect(page.locator("#source")).to_have_text("<b>2.jpg")
