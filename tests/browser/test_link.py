"""The link, Back, the Share dialog and the embedded figure."""

import json
import random

import pytest
from playwright.sync_api import expect

from tests.browser.playground import fragment, function, read_fragment
from tests.servers import ROOT

# Links that people have handed out must open in every later release. Never regenerate this one.
VERSION_ONE = (
    "#v1="
    "eJwtj0FygzAMRe-itdMBuuMqTIZRg4Z6ii0iiZCW8aZn6fV6h8pNdpL_8__6BwhdN1KD_oBV-G2hVMePmCfoXZyFVCNnCDCh"
    "YdV-v3-gH5rQhvYc4PM5d-cSwFBmci9_DbCwqo-q5ItecIl59j1zJnA2kb3z5MRwwEIo2eVR0Aj65qUt4QBeLab4RVJTMyZX"
    "ACdMUIoHq4d51PA4Q43XiiW8j2q0um_XFI-5RdqrcNlE2Z3aACjCuwMmGwXYvSr_I3d3O3Xe5NHq1IbXWsp_3kgr8My4bpgt"
    "mjMwC05jZqk3lfIHAwFucw"
)
JUNK = [None, True, -1, 0.5, 1e308, "", "__proto__", "<img src=x>", [], [[]], [None], {}, {"name": {}}]


def mutated(value, generator):
    """The JSON value with one part of it replaced by junk."""
    if not value or not isinstance(value, dict | list) or generator.random() < 0.15:
        return generator.choice(JUNK)
    copy = value.copy()
    key = generator.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy[key] = mutated(value[key], generator)
    return copy


def test_a_version_one_link_opens(playground):
    playground.page.goto(playground.url + "/" + VERSION_ONE)
    expect(playground.page.locator(".field-arrows")).to_be_attached()
    assert playground.settle().paths()[0] == [[1, 1], pytest.approx([0.6, 0.8])]
    assert playground.traces("#curves")[0]["y"][0] == pytest.approx(20**0.5)
    expect(playground.page.locator("#landscape-ground .ytitle")).to_contain_text("키")


def test_back_undoes_a_change_and_forward_redoes_it(playground):
    page = playground.open().page
    opening = playground.paths()
    page.locator(".preset-strip [value=rosenbrock]").click()
    assert playground.linked()["request"]["problem"]["preset"] == "rosenbrock"
    rosenbrock = playground.paths()
    playground.drag(page.get_by_role("button", name="Start point"), playground.pixel(0, 1)).linked()
    dragged = playground.paths()
    page.get_by_role("button", name="Zoom in").click()
    assert "window" in playground.linked()["view"]

    for go, paths in [(page.go_back, rosenbrock), (page.go_back, opening), (page.go_forward, rosenbrock)]:
        go()
        assert playground.settle().paths() == paths != dragged


def test_the_shared_link_and_the_embed_show_the_same_runs(playground, new_playground):
    page = playground.open(function("x^2 + 4y^2", 0.05, start=[3, 1]), {"cursor": 3}).page
    page.context.grant_permissions(["clipboard-read"])
    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Copy").first.click()
    link = page.evaluate("navigator.clipboard.readText()")
    assert read_fragment(link) == playground.linked()

    embedded = new_playground(viewport={"width": 720, "height": 640})
    embedded.page.goto(page.get_by_role("textbox", name="Embed").input_value().split('"')[1])
    expect(embedded.page.get_by_role("button", name="Start point")).to_be_visible()
    assert embedded.settle().paths() == playground.paths()
    for part in ["#masthead", "#runs", "#curves"]:
        expect(embedded.page.locator(part)).to_be_hidden()


def test_a_link_to_a_missing_dataset_says_so_and_keeps_the_settings(playground, client):
    problem = {"kind": "regression", "dataset": "0" * 32}
    request = {"problem": problem, "methods": [{"optimizer": "adam", "learning_rate": 0.07}]}
    page = playground.open(request).page
    expect(page.locator("#refusal")).to_have_text(
        client.post("/comparisons", json=request).json()["detail"][0]["msg"]
    )
    expect(page.get_by_label("Optimizer", exact=True)).to_have_value("adam")
    expect(page.get_by_role("textbox", name="Learning rate")).to_have_value("0.07")
    assert playground.linked()["request"] == request


def test_a_damaged_or_newer_link_says_so_and_shows_the_opening_example(playground):
    page = playground.open().page
    opening = playground.paths()
    for link, words in [(VERSION_ONE[:-20], "damaged"), ("#v2=abc", "newer")]:
        page.goto(f"{playground.url}/{link}")
        expect(page.locator("#notices")).to_contain_text(words)
        assert playground.settle().paths() == opening


def test_the_decoder_gives_a_sound_state_or_its_own_error(playground):
    playground.page.route(
        "**/js/**",
        lambda route: route.fulfill(path=ROOT / "frontend/js" / route.request.url.split("/js/")[1]),
    )
    generator = random.Random(0)
    state = read_fragment(VERSION_ONE)
    cut = [
        VERSION_ONE[:at] + generator.choice("Az-=%한 ") + VERSION_ONE[at + 1 :]
        for at in range(4, len(VERSION_ONE))
    ]
    misshapen = [fragment(mutated(state, generator)) for _ in range(300)]
    deep = json.loads("[" * 500 + "]" * 500)
    refused = [fragment({"request": {"problem": {"formula": bad}}}) for bad in ["x" * 50_000_000, deep]]
    outcomes = playground.open().page.evaluate(
        """async (links) => {
            const { decodeLink, LinkError } = await import("./js/core/link.js");
            const sound = ({ request, view }) => request.methods.length > 0 && !Array.isArray(view);
            return Promise.all(links.map((link) => decodeLink(link).then(
                (state) => (sound(state) ? "state" : "unsound"),
                (error) => (error instanceof LinkError ? "refused" : String(error)))));
        }""",
        cut + misshapen + refused,
    )
    assert set(outcomes) == {"state", "refused"}
    assert outcomes[-2:] == ["refused", "refused"]


def test_no_misshapen_link_breaks_the_page(playground):
    generator = random.Random(1)
    method = {"optimizer": {"name": "adam", "beta1": 0.8}, "schedule": {"name": "time"}, "learning_rate": 0.1}
    request = function("x^2 + y^2", method, start=[1, 2], stop={"max_steps": 9}, seed=1)
    pinned = {"problem": request["problem"], "method": {}, "stop": {"max_steps": 3}}
    view = read_fragment(VERSION_ONE)["view"] | {"selected": 0, "mode": "contour", "pinned": [pinned]}
    page = playground.open(request).page
    page.get_by_role("button", name="More settings").click()
    page.get_by_text("Start, seed and stopping").click()
    for _ in range(60):
        link = fragment(mutated({"request": request, "view": view}, generator))
        page.evaluate(
            "link => { location.hash = link; return new Promise(done => setTimeout(done, 40)); }", link
        )
    assert playground.open(request).paths()[0][0] == [1, 2]
