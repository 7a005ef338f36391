from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.plots.browsing import on_a_phone, readout, words
from tests.server.running import EINS, ONE


@pytest.fixture
def page(browser, server, request):
    """The live page, which must not fail, and must fetch nothing from elsewhere."""
    page = browser.new_page(**getattr(request, "param", {}))
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: server.url in request.url or faults.append(request.url))
    page.goto(f"{server.url}#{urlencode({'q': ONE})}")
    expect(words(page, "target").nth(4)).to_have_text("roten")
    yield page
    page.close()
    assert not faults


def test_the_picture_follows_the_text_and_an_edit_by_keyboard(page):
    page.keyboard.press("Control+A")
    page.keyboard.insert_text("the man sees the key, " * 20)
    expect(page.locator("#warnings")).to_contain_text("in parts")
    page.keyboard.press("Control+A")
    page.keyboard.type("The teacher sees a ball.")
    expect(words(page, "target").nth(1)).to_have_text("Lehrer")
    words(page, "source").nth(4).hover()
    expect(page.locator(".lines .partner").filter(has_text="Ball")).to_have_count(1)

    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("Control+A")
    page.keyboard.type("Der Koch sieht einen Ball.")
    expect(words(page, "target").nth(1)).to_have_text("Koch")
    expect(page.locator("#measures")).to_contain_text("the model's own: 0.")
    words(page, "target").nth(1).hover()
    expect(readout(page)).to_contain_text("Koch · probability 0.0")

    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(words(page, "target").nth(1)).to_have_text("Lehrer")
    page.reload()
    expect(page.locator("#translation")).to_have_value("Der Lehrer sieht einen Ball.")


def test_a_slow_answer_never_replaces_a_newer_one_or_an_edit(page):
    # The network's abort is taken away, and answers are held until the test lets them through.
    page.evaluate(
        """() => {
            const real = window.fetch;
            window.held = [];
            window.fetch = async (route, { signal, ...options }) => {
                const answer = await (await real(route, options)).json();
                if (route === "translate") await new Promise((release) => held.push(release));
                return { ok: true, json: async () => answer };
            };
        }"""
    )
    for count, text in enumerate(["The cook sees a ball.", "The teacher sees a ball.", ONE], 1):
        page.fill("#typed", text)
        page.wait_for_function(f"() => held.length === {count}")
    page.evaluate("held[2](); held[0]()")
    expect(page.locator("#translation")).to_have_value(EINS)
    page.fill("#translation", "Der Arzt.")
    page.evaluate("held[1]()")
    expect(words(page, "target").nth(1)).to_have_text("Arzt")
    expect(page.locator("#translation")).to_have_value("Der Arzt.")


@on_a_phone
def test_alternatives_and_markup_on_a_phone(page):
    alternative = page.locator("#alternatives button").first
    alternative.tap()
    expect(page.locator("#translation")).to_have_value(alternative.text_content())
    expect(page.locator("#measures")).to_contain_text("the model's own")
    page.fill("#typed", f"{ONE} <img src=x onerror=alert(1)>\n\n{ONE}")
    expect(page.locator("#drawings h2")).to_have_text(["Sentence 1 of 2", "Sentence 2 of 2"])
    expect(page.locator("#alternatives")).to_contain_text("<img src=x")
    assert page.evaluate("[document.images.length, document.documentElement.scrollWidth]") == [0, 390]


def test_a_dropped_file_and_a_figure_are_saved(page):
    drop = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    with page.expect_download() as saving:
        page.evaluate(drop, ["my notes.md", f"# {ONE}\n"])
    assert saving.value.suggested_filename == "my notes.de.md"
    assert saving.value.path().read_text("utf-8") == f"# {EINS}\n"
    page.evaluate(drop, ["photo.png", ""])
    expect(page.locator(".failed")).to_contain_text("The format of 'photo.png' is not known.")
    with page.expect_download() as saving:
        page.get_by_label("Save the heatmap as SVG").click()
    assert ">roten</text>" in saving.value.path().read_text("utf-8")


def test_swapping_detecting_and_a_server_that_has_gone(page):
    page.click("#swap")
    expect(page.locator("#typed")).to_have_value(EINS)
    expect(page.locator("#target-language")).to_have_value("en")
    page.select_option("#source-language", "auto")
    expect(page.locator("#detected")).to_have_text("German")
    page.context.set_offline(True)
    page.fill("#typed", ONE)
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer.")
    expect(page.locator("#sentence")).to_be_hidden()
