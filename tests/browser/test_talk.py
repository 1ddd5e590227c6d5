"""Scenes, the presenting view, the page that is sent home, and what /embed shows."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

import descentlab
from tests.browser.playground import PHONE, function
from tests.browser.tours import Tour, descend_the_valley

SAMPLE = Path(__file__).parents[1] / "operations/talks/version_1.talk.json"
PROJECTOR = {"width": 1280, "height": 720}
MARKUP = '</script><img src=x onerror="alert(1)"> & %{y}'
SHARE_OF_PICTURES = """() => [...document.querySelectorAll("#playground .panel > .figure")]
    .filter((figure) => figure.checkVisibility({ visibilityProperty: true }))
    .reduce((area, figure) => area + figure.clientWidth * figure.clientHeight, 0)
    / innerWidth / innerHeight"""


def press(tab, *keys):
    for key in keys:
        tab.page.keyboard.press(key)
        tab.settle()


def slide_to(tab, key):
    tab.page.locator("#stage-slider").get_by_role("slider").focus()
    press(tab, key)


def downloaded(tour, button, path):
    with tour.page.expect_download() as download:
        tour.control("button", button).click()
    download.value.save_as(path)
    return path


def from_disk(new_playground, file, **options):
    return new_playground(url=file.as_uri(), offline=True, **options).open(path="")


def test_scenes_are_collected_ordered_kept_and_handed_on(new_playground, tmp_path):
    tour = Tour(new_playground(permissions=["clipboard-read", "clipboard-write"]))
    page, titles = tour.page, tour.page.locator(".scenes b")
    expect(tour.control("button", "Add this view")).to_be_hidden()
    tour.click("Share")
    tour.click("Add this view")
    tour.click("Add")
    descend_the_valley(tour)
    tour.click("Add this view")
    tour.control("textbox", "Note").fill("Where is the limit?")
    tour.choose("Slider", "Learning rate")
    tour.control("textbox", "To").fill("0.001")
    tour.control("textbox", "Title").fill(MARKUP)
    tour.sees("dialog[open]", "from a smaller number")
    tour.control("textbox", "To").fill("0.11")
    tour.click("Verdicts", "checkbox")
    tour.click("Add")

    page.reload()
    tour.click("Talk (2)")
    tour.click("Move up")
    expect(titles).to_have_text([f"1. {MARKUP}", "2. Himmelblau"])
    tour.click("Remove this scene")
    tour.click("Undo")
    tour.click("Edit this scene")
    tour.type("Title", "Four minima")
    expect(titles).to_have_text([f"1. {MARKUP}", "2. Four minima"])
    file = downloaded(tour, "Save file", tmp_path / "mine.talk.json")
    assert descentlab.talk(file).to_html().count('onerror="alert') == 0
    tour.click("Copy link")
    link = page.evaluate("navigator.clipboard.readText()")

    for content, words in (("{", "no talk"), ('{"version": 2}', "later release")):
        (tmp_path / "bad.json").write_text(content)
        page.locator("#talk [type=file]").set_input_files(tmp_path / "bad.json")
        tour.sees("#talk", words)
    page.locator("#talk [type=file]").set_input_files(SAMPLE)
    expect(titles).to_have_count(5)
    tour.choose("Talks in this browser", "Untitled talk")
    expect(titles).to_have_count(2)

    guest = new_playground()
    guest.page.goto(link)
    expect(guest.page.locator("#stage-title h2")).to_have_text(MARKUP)
    expect(guest.page.locator("#stage-title li")).to_have_text(["Gradient descent"])
    expect(guest.page.locator("#stage-slider output")).to_have_text("0.09")
    slide_to(guest, "End")
    assert guest.paths()[0][1] == pytest.approx([3 * 0.78, -1.2])


def test_a_clicker_presents_the_first_format_and_the_pictures_get_the_screen(new_playground):
    tab = new_playground(viewport=PROJECTOR)
    page, title = tab.page, tab.page.locator("#stage-title h2")
    tab.open(path="/" + descentlab.talk(SAMPLE).link().rpartition("/")[2])
    for number, scene in enumerate(json.loads(SAMPLE.read_text(encoding="utf-8"))["scenes"], 1):
        expect(title).to_have_text(scene["title"])
        tab.settle()
        assert page.evaluate(SHARE_OF_PICTURES) >= 0.7
        assert len(tab.paths()) == len(scene["request"]["methods"])
        expect(page.get_by_role("button", name="Start point")).to_be_visible(visible=number == 1)
        expect(page.locator("#stage-slider input")).to_be_visible(visible="slider" in scene)
        expect(page.locator("#sidebar")).to_be_hidden()
        if number == 3:  # The keys stay the clicker's after the mouse has moved the slider.
            page.locator("#stage-slider input").click()
            press(tab, "ArrowRight")
        elif number == 4:  # It waits at its start, and the first press plays it.
            press(tab, "PageDown")
            expect(page.locator("#playback input.number")).not_to_have_value("0")
            press(tab, "PageDown")
        else:
            press(tab, "PageDown")

    page.reload()
    expect(page.locator("#stage-title nav")).to_contain_text("5 / 5")
    press(tab, "b")
    expect(page.locator("html[data-blank]")).to_be_attached()
    press(tab, "PageUp", "PageUp")
    expect(title).to_have_text("Momentum")
    press(tab, "Escape")
    expect(page.locator("#sidebar")).to_be_visible()

    page.get_by_role("button", name="Lessons", exact=True).click()
    page.get_by_role("button", name="Too small, right, too large").click()
    expect(page.locator("section.question")).to_be_visible()
    page.get_by_role("button", name="Add this view").click()
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_role("button", name="Talk (6)").click()
    page.get_by_role("button", name="Present from here").last.click()
    press(tab, "PageDown")
    expect(page.locator(".choices [data-mark=right]")).to_be_visible()
    press(tab, "PageDown")
    expect(page.locator(".stepper [aria-current]")).to_have_text("2")
    press(tab, "PageUp", "PageUp")
    expect(page.locator("#stage-title nav")).to_contain_text("5 / 6")

    press(tab, "PageDown", "Escape")
    page.locator(".stepper button").last.click()
    press(tab, "PageDown", "PageDown")
    expect(page.locator(".lesson > h2:visible")).to_contain_text("4. ")


def presenting(tab, *scenes):
    tab.open(path="/" + descentlab.talk({"version": 1, "scenes": list(scenes)}).link().rpartition("/")[2])
    return tab.page


def test_the_clicker_works_after_a_box_or_a_menu_was_used(new_playground):
    tab = new_playground(viewport=PROJECTOR)
    scenes = [
        {"title": title, "request": function("x^2", rate, start=[1]), "show": ["playback", "runs"]}
        for title, rate in (("One", 0.1), ("Two", 0.2), ("Three", 0.3))
    ]
    page = presenting(tab, *scenes)
    page.get_by_role("textbox", name="Learning rate").fill("0.4")
    press(tab, "PageDown")
    expect(page.locator("#stage-title h2")).to_have_text("Two")
    assert tab.last_sent()["methods"][0]["learning_rate"] == 0.2
    speed = page.locator("#playback select")
    speed.focus()
    speed.select_option(index=1)
    press(tab, "ArrowRight")
    expect(page.locator("#stage-title h2")).to_have_text("Three")


def test_a_refused_scene_does_not_show_the_scene_before_as_its_own(new_playground):
    tab = new_playground(viewport=PROJECTOR)
    adam = {"request": function("x^2 + y^2", {"optimizer": "adam"}), "slider": {"vary": "optimizer.beta1"}}
    lost = {"request": {"problem": {"kind": "regression", "dataset": "0" * 16}, "methods": [{}]}}
    page = presenting(tab, adam, lost)
    expect(page.locator("#stage-slider label")).to_contain_text("Decay β1")
    press(tab, "PageDown")
    expect(page.locator("#refusal")).to_be_visible()
    expect(page.locator("#landscape")).to_have_css("opacity", "0")
    press(tab, "PageUp")
    expect(page.locator("#landscape")).to_have_css("opacity", "1")


def test_a_projector_shows_the_whole_of_the_rate_finder(new_playground):
    tab = new_playground(viewport=PROJECTOR)
    page = presenting(tab, {"request": function("x^2 + 10y^2", 0.05, 0.02), "view": {"drawer": "rates"}})
    expect(page.locator("#explore-rates > .finding").last).to_contain_text("converges soonest")
    for part in page.locator("#explore-rates > :is(.figure, .finding)").all():
        expect(part).to_be_in_viewport(ratio=0.99)


def test_the_saved_talk_opens_from_disk_with_the_server_stopped(new_playground, start_server, tmp_path):
    server = start_server()
    author = new_playground(url=server.url)
    tour = Tour(author)
    tour.click("Share")
    tour.click("Open the talk")
    tour.page.locator("#talk [type=file]").set_input_files(SAMPLE)
    file = downloaded(tour, "Save as a web page", tmp_path / "week.html")
    tour.sees("#talk", "Scene 1: The web page keeps playback and the slider.")
    author.page.close()
    server.stop()
    assert file.stat().st_size < 10_000_000

    tab = from_disk(new_playground, file, viewport=PROJECTOR)
    page = tab.page
    expect(page.locator("#basins-legend")).to_contain_text("steps")
    press(tab, "PageDown")
    expect(page.locator("#verdicts li[data-code=minimum]")).to_have_count(3)
    (left, bottom), (right, top) = tab.pixel(0, 0), tab.pixel(1, 1)
    assert right - left == pytest.approx(bottom - top, rel=0.01)

    press(tab, "PageDown")
    axes = tab.layout("#landscape-ground")["xaxis"]["range"]
    assert tab.paths()[0][1] == pytest.approx([2.46, -0.8])
    slide_to(tab, "End")
    expect(page.locator("#verdicts")).to_contain_text("The rate 0.45 is above the stability limit of 0.1.")
    assert tab.paths()[0][1] == pytest.approx([0.3, -8])
    assert tab.layout("#landscape-ground")["xaxis"]["range"] == pytest.approx(axes)

    page.get_by_role("button", name="Next scene").click()
    assert len(tab.settle().traces("#landscape-paths", "ghost")) == 1
    page.get_by_role("button", name="Next scene").click()
    step = page.locator("#playback input.number")
    expect(step).to_have_value("1000")
    step.fill("900")
    press(tab, "Enter")
    held = int(step.input_value())
    page.get_by_role("button", name="One step forward").click()
    assert 700 < held <= 900 < int(step.input_value())
    for path, fit in zip(tab.settle().paths()[1:], tab.traces("#fit .over", "fit"), strict=False):
        intercept, slope = path[-1]
        assert fit["y"] == pytest.approx([intercept + slope * x for x in fit["x"]], abs=0.01)


def test_a_result_saved_from_python_shows_runs_that_differ_in_their_problem(new_playground, tmp_path):
    x = [0.0, 1, 2, 3, 4, 5]
    methods = [{"label": MARKUP, "degree": 1}, {"label": "Parabola", "degree": 2}]
    data = {MARKUP: x, "y": [value**2 for value in x]}
    result = descentlab.compare(None, methods, data=data, target="y", model="polynomial", optimizer="newton")
    file = tmp_path / "fit.html"
    with descentlab.speaking("ko"):
        file.write_text(result.to_html(MARKUP, MARKUP), encoding="utf-8")
    tab = from_disk(new_playground, file, viewport=PHONE)
    page = tab.page
    assert page.title() == MARKUP and page.locator("html").get_attribute("lang") == "ko"
    for place in ("#stage-title h2", "#stage-title p", "#verdicts li:first-child b"):
        expect(page.locator(place)).to_have_text(MARKUP)
    expect(page.locator("#fit .xtitle")).to_contain_text(MARKUP[:20])
    parabola, line = tab.traces("#fit .over", "fit")
    assert parabola["y"] == pytest.approx([value**2 for value in parabola["x"]], abs=0.01)
    assert line["y"] == pytest.approx([5 * value - 10 / 3 for value in line["x"]], abs=0.01)
    assert page.locator("img[src=x]").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_saved_page_draws_a_constraint_and_several_classes(new_playground, tmp_path):
    ball = {"name": "ball", "radius": 1}
    bowl = descentlab.run("(x - 3)^2 + (y - 4)^2", constraint=ball, start=[0, 0], learning_rate=0.1)
    classes = descentlab.run(dataset="three_classes", model="logistic", max_steps=5)
    scenes = [bowl.scene(slider={"constraint.radius": (1, 2, 2)}), classes.scene(show=["fit"])]
    file = tmp_path / "talk.html"
    file.write_text(descentlab.talk(scenes).to_html(), encoding="utf-8")
    tab = from_disk(new_playground, file)
    slide_to(tab, "End")
    assert tab.paths()[0][-1] == pytest.approx([1.2, 1.6])
    outline = tab.page.locator("#landscape .boundary").first.bounding_box()
    assert outline["width"] == pytest.approx(tab.pixel(2, 0)[0] - tab.pixel(-2, 0)[0], abs=10)
    press(tab, "PageDown")
    expect(tab.page.locator("#fit .keys")).to_contain_text("beanlentilpea")
    expect(tab.page.locator("#landscape")).to_be_hidden()


def test_an_embed_shows_what_its_link_names(playground, new_playground):
    tour = Tour(playground)
    tour.click("Data")
    tour.click("Share")
    tour.page.get_by_text("Choose its pictures and controls").click()
    for part in ("Curves", "Fit", "Playback"):
        tour.click(part, "checkbox")
    tour.choose("Slider", "Learning rate")
    embedded = new_playground(viewport={"width": 720, "height": 640})
    page = embedded.page
    page.goto(tour.control("textbox", "Embed").input_value().split('"')[1])
    for part in ("#curves .plot", "#fit .over .plot", "#stage-slider input"):
        expect(page.locator(part)).to_be_visible()
    expect(page.locator("#playback")).to_be_hidden()
    slide_to(embedded, "Home")
    assert [each["learning_rate"] for each in embedded.last_sent()["methods"]] == [0.004] * 3

    request = function("x^2 + k y^2", 0.1, start=[1, 1])
    request["problem"]["constants"] = {"k": 2}
    embedded.open(request, path="/embed?show=landscape,runs&slider=constants.k&from=1&to=4")
    slide_to(embedded, "End")
    assert embedded.paths()[0][1] == pytest.approx([0.8, 0.2])
    expect(page.get_by_role("combobox", name="Optimizer")).to_be_visible()
