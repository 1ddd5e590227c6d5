"""Three or more classes on the page: from a file, and drawn."""

import numpy as np
from playwright.sync_api import expect
from sklearn.datasets import load_iris

from tests.browser.test_fit_panel import pixel, request


def counts(page):
    cells = page.locator(".confusion table").first.locator("tbody td").all_inner_texts()
    return np.array(cells, int).reshape(3, 3).tolist()


def test_iris_is_classified_with_its_confusions_accuracy_regions_and_predictions(playground, runs_of):
    iris = load_iris(as_frame=True)
    table = iris.data.set_axis([*"abcd"], axis=1).assign(species=iris.target_names[iris.target])
    page = playground.open(request({"dataset": "line"})).page
    file = {"name": "iris.csv", "mimeType": "text/csv", "buffer": table.to_csv(index=False).encode()}
    page.get_by_label("Table file").set_input_files(file)
    expect(page.locator(".confusion tbody th")).to_have_text([*iris.target_names])
    [run] = runs_of(playground.settle().last_sent())
    assert run["request"]["problem"]["target"] == "species" and counts(page) == run["fit"]["confusion"]
    expect(page.get_by_role("button", name="Residuals")).to_be_hidden()

    page.locator("#curves select").first.select_option("accuracy")
    assert playground.traces("#curves", "run")[0]["y"] == run["trajectory"]["accuracy"]

    for name in "ab":
        page.locator(".chips").get_by_text(name, exact=True).click()
    [run] = runs_of(playground.settle().last_sent())
    regions = playground.traces("#fit .over", "regions")
    across, up = np.meshgrid(regions[0]["x"], regions[0]["y"])
    weights = np.reshape([*run["fit"]["coefficients"].values()], (3, 3))
    chosen = (np.stack([np.ones_like(up), across, up], axis=-1) @ weights.T).argmax(axis=-1)
    inside = sorted((np.array(region["z"]) > 0).tolist() for region in regions)
    assert inside == sorted((chosen == at).tolist() for at in range(3))

    page.get_by_role("button", name="Predict").click()
    expect(page.locator("td.prediction")).to_contain_text("setosa · P(setosa) = ")


def test_a_third_class_is_drawn_and_removed_whatever_the_start(playground):
    page = playground.open(request({"dataset": "line"})).page
    page.get_by_role("button", name="Draw points").click()
    page.get_by_role("button", name="Classes").click()
    playground.settle()
    page.mouse.click(*playground.pixel(0.1, 0.1))  # A start of three parameters, which softmax can't use.
    page.get_by_label("Class of the next point").get_by_text("2").click()
    page.mouse.click(*pixel(playground.settle(), 1, 9))
    assert len(playground.settle().traces("#fit .over", "regions")) == 3
    page.get_by_label("Point 7 at").press("Delete")
    assert playground.settle().traces("#fit .over", "regions") == []
    assert len(playground.traces("#fit .over", "fit")) == 1
