"""A drag on a slow network. The page's clock stands still, and the test says when each answer arrives."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.playground import function, middle

BOWL = function("x^2 + 10y^2", 0.02, 0.09, start=[2, 1], stop={"max_steps": 60})
FRAME_MILLISECONDS = 17  # An answer is drawn in the next frame.
HOLD_PREVIEWS = """
const real = fetch;
window.held = [];
window.fetch = (url, options) => {
    const answer = real(url, options);
    if (!url.endsWith("previews") || !JSON.parse(options.body).axes) return answer;
    const whole = answer.then(async (got) => Object.assign(got, { data: await got.clone().json() }));
    return new Promise((arrive) => held.push({
        start: JSON.parse(options.body).start,
        arrive: async () => {
            const response = await whole;
            arrive(Object.assign(response, { json: async () => response.data }));
        },
    }));
};
"""


class Drag:
    """Of the start, with the mouse's button held."""

    def __init__(self, playground, request=BOWL, view=None):
        self.page = playground.page
        self.page.add_init_script(HOLD_PREVIEWS)
        self.page.clock.install()
        playground.open(request, view)
        self.x, self.y = middle(self.page.get_by_role("button", name="Start point"))
        self.page.clock.pause_at(self.page.evaluate("Date.now()") / 1000 + 60)
        self.page.mouse.move(self.x, self.y)
        self.page.mouse.down()

    def move(self, times=1):
        """Returns the starts that are in flight."""
        for _ in range(times):
            self.x -= 3
            self.page.mouse.move(self.x, self.y)
        return self.page.evaluate("held.map(({ start }) => Object.values(start))")

    def answer(self, index=0, after=0):
        self.page.clock.run_for(after)
        self.page.evaluate("index => held.splice(index, 1)[0].arrive()", index)
        self.page.clock.run_for(FRAME_MILLISECONDS)

    def get_used_to(self, milliseconds):
        for _ in range(5):
            self.move()
            self.answer(after=milliseconds)

    def drawn(self, within, role):
        traces = self.page.locator(f"{within} .plot").first.evaluate("plot => plot.data")
        traces.sort(key=lambda trace: trace.get("legendrank", 0))
        return [np.array([trace["x"], trace["y"]], float).T for trace in traces if trace.get("meta") == role]

    def paths(self):
        return self.drawn("#landscape-paths", "path")

    def let_go(self):
        self.page.mouse.up()
        self.page.clock.resume()
        expect(self.page.locator("#playground")).not_to_have_attribute("data-previewing", "")


def test_an_overtaken_answer_is_never_drawn(playground):
    drag = Drag(playground)
    drag.get_used_to(100)
    starts = drag.move(3)
    assert len(starts) == 3
    for index in (1, 0):
        drag.answer(index)
        np.testing.assert_allclose(drag.paths()[0][0], starts[1], atol=0.005)
    drag.answer()
    np.testing.assert_allclose(drag.paths()[0][0], starts[2], atol=0.005)


def test_a_long_way_is_kept_filled_but_a_crowded_server_gets_one_request_at_a_time(playground):
    drag = Drag(playground)
    drag.get_used_to(100)
    assert len(drag.move(8)) == 5
    for _ in range(7):
        drag.answer(after=200)
        in_flight = drag.move()
    assert len(in_flight) == 1


def test_the_verdict_looks_old_until_the_release_brings_the_full_answer(playground, runs_of):
    drag = Drag(playground)
    verdicts = playground.page.locator("#verdicts > ul")
    before = verdicts.inner_text()
    drag.get_used_to(100)
    expect(verdicts).to_have_css("opacity", "0.3")
    assert verdicts.inner_text() == before
    assert [name for name, _ in playground.sent].count("comparisons") == 1

    late, last = drag.move(2)
    drag.answer(1)
    rough_paths, rough_losses = drag.paths(), drag.drawn("#curves", "run")
    drag.let_go()
    drag.answer()
    playground.settle()
    assert list(playground.last_sent()["start"].values()) == last != late
    runs = runs_of(playground.last_sent())
    assert playground.paths() == [run["trajectory"]["params"] for run in runs]
    expect(verdicts).to_have_css("opacity", "1")
    after = verdicts.inner_text()
    playground.linked()
    playground.page.reload()
    expect(verdicts).to_have_text(after, use_inner_text=True)
    assert after != before
    for run, path, losses in zip(runs, rough_paths, rough_losses, strict=True):
        np.testing.assert_allclose(path, run["trajectory"]["params"], atol=0.01)
        np.testing.assert_allclose(losses[:, 1], run["trajectory"]["loss"], rtol=0.1)


def test_a_preview_that_comes_after_the_full_answer_is_dropped(playground, runs_of):
    drag = Drag(playground)
    drag.get_used_to(100)
    drag.move(2)
    playground.page.mouse.up()
    expect(playground.page.locator("#verdicts > ul")).to_have_css("opacity", "1")
    drag.answer()
    assert drag.paths()[0].tolist() == runs_of(playground.last_sent())[0]["trajectory"]["params"]


def test_an_automatic_rate_follows_the_start_a_few_previews_behind(playground, runs_of):
    drag = Drag(playground, function("x^4 + y^4", {}, start=[2, 1], stop={"max_steps": 60}))
    rate = playground.page.locator(".runs .rate .number").first
    first = rate.get_attribute("placeholder")
    with playground.page.expect_response(
        lambda answer: '"quantities":[]' in (answer.request.post_data or "")
    ) as choice:
        for _ in range(20):
            drag.move()
            drag.answer(-1)
        assert any(body.get("quantities") == [] for name, body in playground.sent if name == "previews")
    [run] = choice.value.json()["runs"]
    chosen = run["method"]["learning_rate"]
    assert chosen > float(first)
    while playground.last_sent("previews")["methods"][0].get("learning_rate") != chosen:
        drag.move()
        drag.answer(-1)
        assert len(playground.sent) < 100
    drag.let_go()
    [full] = runs_of(playground.settle().last_sent())
    expect(rate).to_have_attribute("placeholder", str(full["request"]["method"]["learning_rate"]))


def test_a_pointer_at_rest_gets_its_verdict(playground):
    drag = Drag(playground)
    drag.get_used_to(10)
    expect(playground.page.locator("#verdicts > ul")).to_have_css("opacity", "0.3")
    playground.page.clock.run_for(400)
    expect(playground.page.locator("#verdicts > ul")).to_have_css("opacity", "1")


@pytest.mark.parametrize("view", [{}, {"cursor": 1}])
def test_the_fit_follows_a_drag_without_its_rows(playground, view):
    problem = {"kind": "regression", "dataset": "line"}
    request = {"problem": problem, "methods": [{"learning_rate": 0.05}], "stop": {"max_steps": 4}}
    drag = Drag(playground, request, view)
    [before], asked = drag.drawn("#fit .over", "fit"), len(playground.sent)
    drag.get_used_to(10)
    [rough] = drag.drawn("#fit .over", "fit")
    assert {name for name, _ in playground.sent[asked:]} <= {"previews", "steps"}
    drag.let_go()
    playground.settle()
    [exact] = drag.drawn("#fit .over", "fit")
    assert np.abs(rough - exact).max() < 0.03 < 0.3 < np.abs(before - exact).max()
