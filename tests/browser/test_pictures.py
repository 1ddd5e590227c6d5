"""The files that Export writes: pictures of every chart, and playback on an address that isn't secure."""

import io
import re
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from PIL import Image, ImageColor, ImageSequence

from tests.animations import gif_frames, video_frames
from tests.browser.playground import CLASSROOM_HOST, function

SVG = "{http://www.w3.org/2000/svg}"


def open_pictures(page, **choices):
    page.get_by_role("button", name="Export").click()
    page.get_by_role("menuitem", name="Picture or animation").click()
    choose(page, **choices)


def choose(page, **choices):
    for name, label in choices.items():
        page.get_by_role("dialog").get_by_role("combobox", name=name).select_option(label=label)


def saved(page, button):
    with page.expect_download(timeout=180_000) as download:
        page.get_by_role("dialog").get_by_role("button", name=button).click()
    return download.value.path().read_bytes()


def words(picture):
    return " ".join("".join(text.itertext()) for text in picture.iter(f"{SVG}text"))


def test_every_chart_is_saved_at_its_size_and_says_what_it_shows(playground):
    adam = {"optimizer": {"name": "adam"}, "learning_rate": 0.3, "schedule": {"name": "cosine"}}
    page = playground.open(function("x^2 + 4y^2", 0.05, adam, start=[3, 1], stop={"max_steps": 60})).page
    on_screen = playground.layout("#landscape-ground")

    open_pictures(page)
    both = ElementTree.fromstring(saved(page, "SVG"))
    assert (both.get("width"), both.get("height")) == ("800", "450")
    for said in (
        "Gradient descent · Constant · η = 0.05",
        "Adam · Cosine · T = 60 · η = 0.3",
        "minimum",
        "steps",
    ):
        assert said in words(both)
    assert Image.open(io.BytesIO(saved(page, "PNG"))).size == (2560, 1440)

    choose(page, Size="Column, 8.5 cm")
    assert ElementTree.fromstring(saved(page, "SVG")).get("width") == "320"
    choose(page, Size="Paper, 16 cm")
    page.get_by_label("Values on contours").check()
    paper = ElementTree.fromstring(saved(page, "SVG"))
    assert "steps" not in words(paper)
    values = [text for text in paper.iter(f"{SVG}text") if "contour-value" in text.get("class", "")]
    assert len(values) >= 6
    origin, unit = np.array(playground.pixel(0, 0)), np.array(playground.pixel(1, 1))
    corner = page.locator("#landscape-ground").bounding_box()
    for value in values:
        pixel = np.array(re.findall(r"-?[\d.e-]+(?=[,)])", value.get("transform"))[1:], float)
        x, y = (pixel - origin + np.array([corner["x"], corner["y"]])) / (unit - origin)
        assert float(value.text) == pytest.approx(x**2 + 4 * y**2, rel=0.03)
    page.keyboard.press("Escape")
    assert playground.settle().settle().layout("#landscape-ground") == on_screen
    assert playground.linked()["view"] == {"contours": {"values": True}}

    page.get_by_role("button", name="Basins").click()
    page.locator("#basins-legend select").select_option(label="Adam")
    page.get_by_role("button", name="Explore").click()
    expected = {
        "Rate finder": [["Steps to converge", "Learning rate"], ["Final loss"], ["Momentum β", "Diverged"]],
        "Fair race": [["Gradient evaluations", "Gradient descent", "Adam"]],
        "Seeds": [["Seeds: Adam"]],
        "Convexity": [["f(x)"]],
    }
    for name, charts in expected.items():
        page.locator("#drawer header").get_by_role("button", name=name).click()
        playground.settle()
        open_pictures(page)
        for index, wanted in enumerate(charts, 1):
            page.get_by_role("dialog").get_by_role("combobox", name="Chart").select_option(index=index)
            said = words(ElementTree.fromstring(saved(page, "SVG")))
            assert [each for each in wanted if each not in said] == []
            assert "η = " not in said  # Their runs have other rates than the page's.
        page.keyboard.press("Escape")
    open_pictures(page, Chart="Basins")
    basins = ElementTree.fromstring(saved(page, "SVG"))
    assert "Basins of Adam" in words(basins)
    assert list(basins.iter(f"{SVG}image"))


def test_playback_is_saved_on_a_plain_http_address(new_playground, start_server):
    port = start_server("--host", "127.0.0.1", public_url=f"http://{CLASSROOM_HOST}").url.rpartition(":")[2]
    playground = new_playground(f"http://{CLASSROOM_HOST}:{port}")
    request = function("x^2 + 0y", 0.25, start=[4, 0], stop={"max_steps": 4})
    page = playground.open(request, {"cursor": 2, "playback": {"speed": 1}, "step": {"arrows": False}}).page
    assert page.evaluate("[isSecureContext, typeof VideoEncoder]") == [False, "undefined"]
    open_pictures(page, Beside="Nothing")

    def check_path(frames):
        """The path's left end, which the start hides at first, moves half as far at each step."""
        rows = slice(0, int(0.85 * len(frames[0])))
        drawn = [
            np.abs(each[rows].astype(int) - ImageColor.getrgb("#e2600f")).sum(axis=2) < 40 for each in frames
        ]
        moves = -np.diff([np.flatnonzero(each.any(axis=0))[0] for each in drawn[1:]])
        assert moves == pytest.approx(moves[0] / 2 ** np.arange(3), abs=3)
        assert moves[0] > 60

    frames = gif_frames(saved(page, "GIF"))
    assert frames.shape == (5, 720, 1280, 3)
    check_path(frames)
    assert (frames[:, 0, 0] == 255).all()

    content = saved(page, "Video")
    with av.open(io.BytesIO(content)) as video:
        codec = video.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 1920, 1080)
        assert "mp4" in video.format.name
    check_path(video_frames(content)[25::25][:5])  # A step a second, as playback was set.
    page.keyboard.press("Escape")
    assert playground.linked()["view"]["cursor"] == 2


def test_frames_that_would_not_fit_in_a_request_are_left_out(new_playground, start_server):
    playground = new_playground(start_server(max_body_bytes=120_000).url)
    request = function("x^2 + 4y^2", 0.24, start=[3, 1], stop={"max_steps": 30})
    page = playground.open(request, {"playback": {"speed": 15}}).page
    open_pictures(page, Size="Column, 8.5 cm", Chart="Loss")
    gif = Image.open(io.BytesIO(saved(page, "GIF")))
    milliseconds = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
    assert 2 < len(milliseconds) < 20
    assert sum(milliseconds) == pytest.approx(2000 + 2480, abs=170)


def test_a_picture_says_how_named_runs_differ_and_asks_for_no_click(playground):
    problem = {"kind": "regression", "dataset": "curve", "model": {"name": "polynomial", "degree": 3}}
    methods = [
        {"label": "Ours", "learning_rate": 0.1},
        {"label": "Theirs", "learning_rate": 0.2, "optimizer": {"name": "adam"}}
        | {"changes": {"problem": {"model": {"degree": 2}}}},
    ]
    page = playground.open({"problem": problem, "methods": methods, "stop": {"max_steps": 20}}).page
    assert "Select another run" in page.locator("#landscape > footer").inner_text()
    open_pictures(page)
    said = words(ElementTree.fromstring(saved(page, "SVG")))
    assert "Ours · Gradient descent · d = 3 · η = 0.1 Theirs · Adam · d = 2 · η = 0.2" in said
    assert "This is the loss of" in said and "Select" not in said


def test_a_saved_key_has_the_classes_own_symbols(playground):
    request = {"problem": {"kind": "regression", "dataset": "three_classes"}, "methods": [{}]}
    page = playground.open(request).page
    open_pictures(page, Chart="Fit")
    [diamond] = ElementTree.fromstring(saved(page, "SVG")).iter(f"{SVG}polygon")
    corners = np.array(diamond.get("points").split(), float).reshape(4, 2)
    assert np.sign((corners - corners.mean(axis=0)).round(3)).tolist() == [[0, -1], [1, 0], [0, 1], [-1, 0]]
