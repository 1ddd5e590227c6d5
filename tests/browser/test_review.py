"""A student's own path, from the paste to the mended code."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import descentlab
from tests.browser.playground import function, middle
from tests.operations.reviews.students import adam, path_of, with_options

BOWL = "x^2 + 10y^2"
ADAM = {"optimizer": {"name": "adam"}, "learning_rate": 0.1}
DROP = """([text, name]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    for (const type of ["dragover", "drop"])
        document.body.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
}"""


def own_path(rate=0.1, **options):
    return path_of(with_options(adam, **options), lambda w: w * [2, 20], np.array([2.5, -1.0]), rate, 30)


def test_a_path_is_reviewed_drawn_played_and_mended(playground):
    page = playground.open(function(BOWL, ADAM, start=[3, 1])).page
    page.get_by_role("button", name="Check my step").click()
    page.locator("#step").get_by_role("button", name="Review my path").click()
    box, verdict = page.get_by_role("textbox", name="Your path"), page.locator("#review .step-verdict")

    box.fill(str(np.ones((2000, 2))))
    expect(verdict).to_contain_text("print(path.tolist())")

    wrong = own_path(corrected=(False, False))
    box.fill(str(wrong))
    expect(verdict).to_contain_text("step 0, from point 0 to point 1: this is Adam without bias correction")
    expect(page.locator('#review [data-name="next"] .value mn')).to_have_text(["2.4", "−0.9"])
    playground.settle()
    np.testing.assert_allclose(playground.paths()[0], own_path(), atol=1e-9)
    assert middle(page.locator(".reviewed .wrong")) == pytest.approx(playground.pixel(*wrong[1]), abs=1.5)
    [curve] = playground.traces("#review", "reviewed")
    np.testing.assert_allclose(curve["y"], wrong**2 @ [1, 10], atol=1e-6)

    for _ in range(4):
        page.get_by_role("button", name="One step forward").click()
    expect(page.locator(".reviewed .point")).to_have_count(4)
    expect(page.locator(".review-working")).to_contain_text(f"{wrong[4, 0]:.7g}")

    table = "step,y,x\r\n" + "".join(f"{k},{y:.5f},{x:.5f}\r\n" for k, (x, y) in enumerate(own_path(0.05)))
    page.evaluate(DROP, [table, "path.csv"])
    expect(verdict).to_contain_text("a learning rate of 0.05, not 0.1")
    page.get_by_role("button", name="Give the run these settings").click()
    expect(verdict).to_contain_text("agrees with Adam")
    assert playground.linked()["request"]["problem"]["formula"] == BOWL
    page.reload()
    expect(verdict).to_contain_text("agrees with Adam")

    page.get_by_role("button", name="Clear").click()
    expect(page.locator(".reviewed")).to_have_count(0)


def test_a_slip_is_named_at_the_automatic_rate_and_the_runs_get_their_length_back(playground):
    stop = {"max_steps": 500, "converged": True}
    request = function(BOWL, {"optimizer": {"name": "adam"}}, stop=stop)
    page = playground.open(request, {"drawer": "review"}).page
    for points in (31, 21):
        page.get_by_role("textbox", name="Your path").fill(str(own_path(corrected=(False, False))[:points]))
        expect(page.locator("#verdicts")).to_contain_text(f"step limit ({points - 1})")
    expect(page.locator("#review .step-verdict")).to_contain_text(
        re.compile("without bias correction.*rate is 0.1, not")
    )
    assert playground.settle().page.locator("#review .ytick").count() >= 2
    page.get_by_role("button", name="Clear").click()
    assert playground.settle().last_sent()["stop"] == stop


def test_pythons_link_opens_a_review_of_a_table_in_row_order(playground):
    settings = {"dataset": "line", "variant": "stochastic", "learning_rate": 0.01}
    line = descentlab.problem(dataset="line")
    path = [line.start]
    for row in range(20):
        path.append(path[-1] - 0.01 * line.gradient(path[-1], [row]))
    playground.page.goto(descentlab.review(path=path, **settings).link(playground.url))
    expect(playground.page.locator("#review .step-verdict")).to_contain_text("agrees")
    np.testing.assert_allclose(playground.settle().paths()[0], path)
