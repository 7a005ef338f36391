import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.plots.browsing import on_a_phone, readout, tab, words
from tests.server.running import EINS, ONE


@pytest.fixture
def page(browser, server, request):
    """The live page, which must not fail, and must fetch nothing from elsewhere."""
    faults = []
    with tab(
        browser,
        getattr(request, "param", {}),
        pageerror=lambda error: faults.append(error),
        request=lambda request: server.url in request.url or faults.append(request.url),
    ) as page:
        page.goto(f"{server.url}#{urlencode({'q': ONE})}")
        expect(words(page, "target").nth(4)).to_have_text("roten")
        yield page
    assert not faults


def drop(page, name, text):
    script = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(script, [name, text])


def hold_translations(page):
    """Returns the list of the requests that wait."""
    held = []
    page.route("**/translate", lambda route: held.append(route))
    return held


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
    with page.expect_download() as saving:
        drop(page, "my notes.md", f"# {ONE}\n")
    assert saving.value.suggested_filename == "my notes.de.md"
    assert saving.value.path().read_text("utf-8") == f"# {EINS}\n"
    drop(page, "photo.png", "")
    expect(page.locator(".failed")).to_contain_text("The format of 'photo.png' is not known.")
    with page.expect_download() as saving:
        page.get_by_label("Save the heatmap as SVG").click()
    assert ">roten</text>" in saving.value.path().read_text("utf-8")


def test_swapping_detecting_and_a_server_that_goes_and_comes_back(page):
    page.click("#swap")
    expect(page.locator("#typed")).to_have_value(EINS)
    expect(page.locator("#target-language")).to_have_value("en")
    page.select_option("#source-language", "auto")
    expect(page.locator("#detected")).to_have_text("German")
    page.context.set_offline(True)
    page.fill("#typed", "Der Koch sieht einen Ball.")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer.")
    expect(page.locator("#sentence")).to_be_hidden()
    page.context.set_offline(False)
    expect(page.locator("#translation")).not_to_be_empty()
    expect(page.locator("#problem")).to_be_hidden()


def test_an_edit_made_while_the_server_hangs_still_gets_the_models_own(page):
    page.clock.install()
    held = hold_translations(page)
    with page.expect_request("**/translate"):
        page.fill("#typed", "The cook sees a ball.")
    with page.expect_request("**/translate"):
        page.locator("#alternatives button").first.click()
    picked = page.input_value("#translation")
    page.clock.fast_forward(6000)
    expect(page.get_by_role("alert")).to_contain_text("hangs")
    held[-1].continue_()
    expect(page.locator("#measures")).to_contain_text("the model's own")
    expect(page.locator("#alternatives")).to_contain_text("Koch")
    assert (page.input_value("#translation"), page.text_content("#problem")) == (picked, "")
    page.click("#restore")
    expect(page.locator("#translation")).to_have_value("Der Koch sieht einen Ball.")


def test_a_key_that_the_server_starts_to_want_is_asked_for_and_kept(page):
    def guard(route):
        if route.request.post_data_json["api_key"] == "sesame":
            return route.continue_()
        route.fulfill(status=403, json={"error": "Invalid API key"})

    page.route("**/translate", guard)
    page.fill("#typed", "The cook sees a ball.")
    expect(page.get_by_role("alert")).to_contain_text("needs a key")
    page.get_by_label("Key").fill("sesame")
    expect(page.locator("#translation")).to_have_value("Der Koch sieht einen Ball.")
    page.reload()
    expect(page.locator("#translation")).to_have_value("Der Koch sieht einen Ball.")
    assert "sesame" not in page.url


def test_an_edit_is_measured_by_what_it_changes(page):
    own = page.text_content("#measures").split()[2]
    page.fill("#translation", EINS.replace(" ", "  ") + " ")
    expect(page.locator("#measures")).to_contain_text(f"Mean probability {own} (the model's own: {own})")


def test_the_link_holds_all_that_is_shown_or_the_page_says_that_it_cannot(page):
    def copied(name):
        page.get_by_text(f"Copy the {name}").click()
        return page.evaluate("navigator.clipboard.readText()")

    page.context.grant_permissions(["clipboard-read"])
    page.fill("#translation", "Der Arzt & ich.")
    page.get_by_label("Links", exact=True).check()
    assert copied("translation") == "Der Arzt & ich."
    link = copied("link")
    page.goto("about:blank")
    page.goto(link)
    expect(words(page, "target").nth(1)).to_have_text("Arzt")
    expect(page.get_by_label("Links", exact=True)).to_be_checked()
    expect(page.locator("#restore")).to_be_visible()

    hold_translations(page)
    for text, fits in ("a " * 2000, True), ("ä " * 5000, False):
        page.fill("#typed", text)
        page.reload()
        expect(page.locator("#typed")).to_have_value(text)
        assert ("q=" in page.url) == fits != ("too long for a link" in page.text_content("#notice"))


def test_a_link_gets_its_language_or_a_notice(page, server):
    for fields, direction, notice in [
        ("target=gsw-CH", ["en", "gsw"], "^$"),
        ("source=DE_at", ["de", "en"], "^$"),
        ("source=en&target=ja", ["en", "de"], "into ja, which this server does not have.*English → German"),
        ("source=!", ["en", "de"], "from !"),
    ]:
        page.goto(f"{server.url}#{fields}&q=")
        page.wait_for_url(re.compile("#source={}&target={}&".format(*direction)))
        expect(page.locator("#notice")).to_have_text(re.compile(notice))
        assert [page.input_value(f"#{side}-language") for side in ("source", "target")] == direction


def test_what_became_of_dropped_files_is_in_view_with_its_true_cause(page, tmp_path):
    page.set_viewport_size({"width": 1200, "height": 650})
    last = page.locator("#translated-files > li").last
    drop(page, "long.txt", "the man sees the key, " * 20)
    expect(last).to_contain_text(re.compile(r"long.de.txt · \d warning"))
    expect(last).to_be_in_viewport(ratio=1)

    dragged = {"x": 600, "y": 300, "data": {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}}
    session = page.context.new_cdp_session(page)  # a script cannot make a folder to drop
    for step in "dragEnter", "dragOver", "drop":
        session.send("Input.dispatchDragEvent", {"type": step, **dragged})
    expect(last).to_contain_text(f"{tmp_path.name} is a folder.")

    page.route("**/download_file/*", lambda route: route.fulfill(status=404, json={"error": "It is gone."}))
    drop(page, "late.txt", ONE)
    expect(last).to_have_text("late.txt: It was translated, but the download failed. It is gone.")
    expect(last).to_be_in_viewport(ratio=1)
    expect(page.locator("#tally")).to_contain_text("1 file translated · 2 failed")


def test_a_model_with_nothing_to_draw_still_translates(page):
    page.route("**/drawing", lambda route: route.fulfill(status=400, json={"error": "It has no attention."}))
    page.fill("#typed", "The cook sees a ball.")
    expect(page.locator("#nothing")).to_have_text("It has no attention.")
    expect(page.locator("#translation")).to_have_value("Der Koch sieht einen Ball.")
    expect(page.locator("#problem")).to_be_hidden()
