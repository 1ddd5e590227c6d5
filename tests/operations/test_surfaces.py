import numpy as np
import pytest

from tests.descents import function, regression

OFFSET_BOWL = function("(x-2)^2+10(y+1)^2")


@pytest.fixture
def surface(client):
    def post(problem, status=200, **fields):
        answer = client.post("/surfaces", json={"problem": problem, **fields})
        assert answer.status_code == status, answer.text
        return answer.json()

    return post


def test_a_grid_that_is_not_square_has_a_row_for_each_y(surface):
    answer = surface(OFFSET_BOWL, view={"x": [-1, 5], "y": [-2, 2]}, columns=13, rows=5)
    x, y = np.meshgrid(answer["grid"]["x"], answer["grid"]["y"])
    np.testing.assert_allclose(answer["grid"]["loss"], (x - 2) ** 2 + 10 * (y + 1) ** 2)
    assert answer["grid"]["height"][1][6] == 0
    assert [(each["x"], each["y"]) for each in answer["minima"]] == [pytest.approx((2, -1))]


def test_swapped_axes(surface):
    grid = surface(OFFSET_BOWL, axes=["y", "x"], view={"x": [0, 1], "y": [0, 3]}, columns=2, rows=2)["grid"]
    assert grid["loss"] == [[14, 44], [11, 41]]


def test_the_default_view_holds_start_and_minimum_at_equal_scale_despite_divergence(surface):
    path = [[5, -1 + (-3.0) ** k] for k in range(200)]
    view = surface(OFFSET_BOWL, paths=[path], aspect=2)["view"]
    assert -10 < view["x"][0] < 2 < 5 < view["x"][1] < 15
    assert view["y"][0] < -1 < 0 < view["y"][1]
    assert np.ptp(view["x"]) == pytest.approx(2 * np.ptp(view["y"]))


def test_a_slice_stays_near_the_start_of_a_run_that_falls_for_ever(surface):
    path = [[1, 1, -(2.0**k)] for k in range(200)]
    answer = surface(function("x^2 + y^2 + z^3"), paths=[path])
    assert answer["plane"]["origin"] == [0, 0, -4]
    assert np.ptp(answer["grid"]["height"]) == 1


def test_the_view_holds_a_far_kink_where_a_path_comes_to_rest(surface):
    path = [[min(k, 100), min(k, 50)] for k in range(200)]
    view = surface(function("abs(x - 100) + abs(y - 50)"), paths=[path])["view"]
    assert view["x"][0] < 0 < 100 < view["x"][1] < 250
    assert view["y"][0] < 0 < 50 < view["y"][1] < 150


def test_the_view_shows_the_well_that_no_path_visits_but_no_empty_half(surface):
    low, high = surface(function("x^4 - 3x^2 + x"), paths=[[[0.5], [1.1]]])["view"]["x"]
    assert -3 < low < -1.5 < 1.5 < high < 3
    assert surface(function("x ln x"), paths=[[[1.0], [0.4]]])["view"]["x"][0] > -0.5


def test_a_narrow_valley_is_not_stretched_until_the_way_along_it_vanishes(surface):
    answer = surface(function("x^2 + (1000y)^2"), paths=[[[1, 1], [1, 0]]], aspect=1)
    assert answer["equal_scale"]
    assert np.ptp(answer["view"]["x"]) < 5
    assert not surface(function("x^2 + (1000y)^2"), paths=[[[1000, 1]]], aspect=1)["equal_scale"]


def test_levels_show_rosenbrocks_valley(surface):
    grid = surface({"kind": "function", "preset": "rosenbrock"})["grid"]
    assert np.sum(np.array(grid["levels"]) < 0.02 * np.max(grid["loss"])) >= 6
    between = np.searchsorted(grid["levels"], grid["loss"][40][30]) / (len(grid["levels"]) - 1)
    assert 0 <= between - grid["height"][40][30] < 0.06


def test_a_curve_is_blank_where_undefined_and_an_asymptote_is_no_minimum(surface):
    answer = surface(function("-ln x"), view={"x": [-1, 2]}, columns=4, paths=[[[2]]])
    assert answer["curve"]["loss"] == [None, None, 0, pytest.approx(-np.log(2))]
    assert answer["paths"][0]["slope"] == [-0.5]
    assert (
        answer["minima"] == surface(function("tanh x"))["minima"] == surface(function("2^x"))["minima"] == []
    )


def test_no_line_joins_the_branches_of_a_pole(surface):
    view = {"x": [-2, 2]}
    losses = surface(function("1/x"), view=view, columns=400)["curve"]["loss"]
    assert [at for at, loss in enumerate(losses) if loss is None] == [200]
    assert None not in surface(function("tanh(1000x)"), view=view, columns=400)["curve"]["loss"]


def test_steep_walls_do_not_flatten_the_wells_of_a_curve(surface):
    low, high = surface(function("x^4 - 3x^2 + x"), view={"x": [-4, 3]}, paths=[[[2]]])["curve"]["loss_range"]
    assert low < -3.5 < 6 < high < 60


def test_arrows_follow_the_gradient(surface):
    arrows = {name: np.array(values) for name, values in surface(OFFSET_BOWL, arrows=6)["arrows"].items()}
    slope = np.array([2 * (arrows["x"] - 2), 20 * (arrows["y"] + 1)])
    move = np.array([arrows["dx"], arrows["dy"]])
    np.testing.assert_allclose(move / np.hypot(*move), slope / np.hypot(*slope), atol=1e-12)


def test_slices_and_the_principal_plane(surface):
    bowl = function("x^2 + 2y^2 + 3z^2")
    box = {"x": [0, 1], "y": [0, 1]}
    sliced = surface(bowl, axes=["x", "z"], through=[9, 1, 9], view=box, columns=2, rows=2)
    assert sliced["grid"]["loss"] == [[2, 3], [5, 6]]
    path = np.array([[1, 1, 0], [0.5, 0.5, 1], [0.2, 0.2, -0.1]])
    answer = surface(bowl, axes="principal", paths=[path.tolist()])
    assert sum(answer["plane"]["explained"]) == pytest.approx(1)
    np.testing.assert_allclose(answer["paths"][0]["loss"], path**2 @ [1, 2, 3])


def test_data_marks_the_closed_form_and_stretches_lopsided_axes(surface):
    table = {"x": [1000, 2000, 3000], "y": [6, 7, 8]}
    answer = surface(regression(table, scaling="none"), aspect=1)
    assert answer["minima"][0]["params"] == pytest.approx([5, 0.001])
    assert not answer["equal_scale"]
    assert surface(regression(table), aspect=1)["equal_scale"]


def test_a_large_table_is_sampled_for_drawing_and_says_so(surface):
    answer = surface({"kind": "regression", "dataset": "many_rows", "loss": "huber"})
    assert 200 <= answer["sampled_rows"] < 100_000
    assert "100,000" in answer["notes"][-1]


@pytest.mark.parametrize(
    "fields",
    [
        {"axes": ["x", "x"]},
        {"axes": ["q"]},
        {"view": {"x": [1, 0], "y": [0, 1]}},
        {"view": {"x": [0, 1]}},
        {"view": {"x": [-1e308, 1e308], "y": [0, 1]}},
        {"paths": [[[1]]]},
        {"paths": [[]]},
        {"through": [1]},
        {"columns": 10**6},
    ],
)
def test_refusals(surface, fields):
    assert surface(OFFSET_BOWL, 422, **fields)["detail"][0]["loc"][1] == next(iter(fields))


def test_every_preset_has_a_thumbnail(client):
    pictures = {each["name"]: each["height"] for each in client.get("/thumbnails").json()["thumbnails"]}
    assert list(pictures) == [preset["name"] for preset in client.get("/catalog").json()["functions"]]
    assert len(pictures["parabola"]) == 1
    assert pictures["bowl"][20][20] < 0.1 < 0.9 < pictures["bowl"][0][0]


def test_the_echo_of_a_formula(client):
    answer = client.post(
        "/formulas", json={"formula": "E(w_0, w_1) = w_0^2 w_1", "at": {"w_0": 3, "w1": 2}}
    ).json()
    assert (answer["parameters"], answer["value"], answer["gradient"]) == (["w0", "w1"], 18, [12, 9])
    assert "<mi>E</mi>" in answer["mathml"]
    assert len(answer["gradient_mathml"]) == 2
    model = client.post("/formulas", json={"formula": "a ln x", "columns": ["x"], "at": [2, -1]}).json()
    assert (model["features"], model["value"]) == (["x"], None)
    assert "logarithm" in model["undefined"]


def test_a_typed_model_is_framed_in_each_parameters_own_unit(surface):
    t = np.linspace(0, 600, 13)
    problem = regression(
        {"t": t, "y": 70 * np.exp(-0.006 * t)}, model={"name": "formula", "formula": "a exp(-b t)"}
    )
    view = surface(problem, paths=[[[50, 0.003], [70, 0.006]]], aspect=1)["view"]
    assert np.ptp(view["x"]) > 20 and np.ptp(view["y"]) < 0.05
