"""A path is read as people's programs print and save it, or refused with the reason."""

import json

import numpy as np
import pandas as pd
import pytest

from descentlab import InputError, review
from descentlab.cli import main

PATH = np.array([3.0, 1.0]) * np.array([0.94, 0.4]) ** np.arange(12)[:, None]
LOSS = PATH**2 @ [1, 10]
FRAME = pd.DataFrame({"x": PATH[:, 0], "y": PATH[:, 1], "loss": LOSS})


def reviewed(path):
    return review("x^2 + 10y^2", path, learning_rate=0.03)


def lines(form, before="", after=""):
    rows = (form.format(k=k, w=w, x=w[0], y=w[1], f=LOSS[k], g=w * [2, 20]) for k, w in enumerate(PATH))
    return before + "\n".join(rows) + after


def as_torch_prints(w):
    style = ".4e" if w.max() / w.min() > 1000 else ".4f"
    return f"tensor([{w[0]:{style}}, {w[1]:{style}}], grad_fn=<SubBackward0>)"


TEXTS = {
    "list": str(PATH.tolist()),
    "indented JSON": json.dumps(PATH.tolist(), indent=1),
    "array": str(PATH),
    "repr": repr(PATH.astype(np.float32)),
    "list of arrays": str(list(PATH)),
    "tuples of NumPy's floats": str([tuple(w) for w in PATH]),
    "history": str([(k, w, LOSS[k]) for k, w in enumerate(PATH)]),
    "dicts": str([{"y": y, "x": x} for x, y in PATH.tolist()]),
    "column vectors": "\n".join(str(w[:, None]) for w in PATH),
    "stacked columns": str(PATH[:, :, None]),
    "transposed": str(PATH.T),
    "a list for each": f"y = {PATH[:, 1].tolist()}\nx = {PATH[:, 0].tolist()}",
    "console": f">>> path[:12]\n{PATH!r}\n>>> ",
    "notebook": f"Out[7]: {PATH!r}",
    "torch": "\n".join(map(as_torch_prints, PATH)),
    "parameters": "\n".join("Parameter containing:\n" + as_torch_prints(w) for w in PATH),
    "arrows": " -> ".join(f"({x:.5f}, {y:.5f})" for x, y in PATH),
    "log": lines("step {k}: w = {w}, grad = {g}, loss = {f:.3f}", "Training ...\nlr = 0.03\n", "\nDone."),
    "named log": lines("Epoch [{k}/11] | loss: {f:.4f} | y: {y:.6f} | x: {x:.6f}"),
    "indexed": lines("w[0]={x:.5f} w[1]={y:.5f} f(w)={f:.2f}"),
    "with an ending": lines("{k} {w} {f}", after=f"\nFinal point: {PATH[-1]}"),
    "bare": lines("{x} {y}"),
    "counted": lines("{k} {x:.4f} {y:.4f}"),
    "savetxt": lines("{x:.18e},{y:.18e}", "# x,y\n"),
    "pandas' CSV": FRAME.to_csv(),
    "pandas' CSV without names": pd.DataFrame(PATH).to_csv(),
    "pandas' print": str(FRAME),
    "decimal commas": FRAME[["y", "x"]].to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n"),
    "other names": lines("{k}\t{x}\t{y}\t{f}", "iteration\ttheta0\ttheta1\tcost\n"),
    "arrays in cells": lines('{k},"{w}",{f}', "step,w,loss\n"),
}


@pytest.mark.parametrize("name", TEXTS)
def test_a_text_gives_its_points(name):
    found = reviewed(TEXTS[name])
    np.testing.assert_allclose(found.trajectory.params, PATH, atol=5.1e-5)
    assert found.agrees


def test_torchs_own_print_outs_and_tensors():
    torch = pytest.importorskip("torch")
    w = torch.tensor([3.0, 1.0], requires_grad=True)
    optimizer, points = torch.optim.Adam([w], lr=0.1), []
    for _ in range(300):
        points.append(w.clone())
        optimizer.zero_grad()
        (w[0] ** 2 + 10 * w[1] ** 2).backward()
        optimizer.step()
    for path in (points, torch.stack(points), str(points), str(torch.stack(points))):
        found = review("x^2 + 10y^2", path, optimizer="adam", learning_rate=0.1)
        assert (found.agrees, len(found.trajectory.step)) == (True, 300)


@pytest.mark.parametrize(
    "text", ["1, 0.8, 0.64", "[1.   0.8  0.64]", "1\n0.8\n0.64", "x=1\nx=.8\nx=.64", "[1]\n[0.8]\n[0.64]"]
)
def test_one_parameter_needs_no_brackets(text):
    assert review("x^2", text, learning_rate=0.1).trajectory.params.tolist() == [[1], [0.8], [0.64]]


def test_a_spreadsheets_negative_numbers_and_empty_column():
    assert reviewed("3,,(1.0)\n2.82,,(0.4)").trajectory.params.tolist() == [[3, -1], [2.82, -0.4]]


def test_a_short_start_is_as_exact_as_the_points_after_it():
    text = "[0. 0.]\n[5.4000000e-05 1.2000000e-03]\n[1.0475601e-04 1.6812345e-03]"
    assert review("(x - 0.001)^2 + 10(y - 0.002)^2", text, learning_rate=0.03).first_difference == 0


def test_a_bias_goes_first_wherever_it_is_printed():
    data = np.array([[1.0, 0], [2, 1], [3, 0], [4, 2]]), [1, 2, 3, 5]
    found = review(path="w = [1 2], b = 3\nw = [4 5], b = 6", data=data, learning_rate=0.1)
    assert found.trajectory.params.tolist() == [[3, 1, 2], [6, 4, 5]]


def test_files_and_frames(tmp_path):
    (tmp_path / "powershell.txt").write_text(TEXTS["log"], encoding="utf-16")
    FRAME.to_excel(tmp_path / "path.xlsx")
    for path in (tmp_path / "powershell.txt", str(tmp_path / "path.xlsx"), FRAME[["loss", "y", "x"]]):
        np.testing.assert_allclose(reviewed(path).trajectory.params, PATH, atol=1e-8)


@pytest.mark.parametrize("text", ["3,1\n2.82,0.4\nnan,nan\nnan,nan", "[3 1]\n[2.82 0.4]\n[inf -inf]"])
def test_a_point_that_is_no_number_differs(text):
    assert reviewed(text).first_difference == 1


@pytest.mark.parametrize(
    ("path", "said"),
    [
        (str(np.ones((2000, 2))), "Line 4 has “...”"),
        (repr(np.ones((2000, 2))), "print(path.tolist())"),
        (str(pd.DataFrame(np.ones((200, 2)))), "“...”"),
        (str(PATH)[:-30], "brackets"),
        ("[" * 5000 + "1", "brackets"),
        ("\n".join(f"iteration {10 * k}: {w}" for k, w in enumerate(PATH)), "10 steps apart"),
        (lines("{x} {y} {f}"), "point 0 has 3"),
        ("[3 1]\n[2.82]\n[2.65 0.16]", "point 1 has 1"),
        ([[3, 1], [2.82, 0.4, 1]], "point 1 has 3"),
        ([[3, 1], ["2.82", 0.4]], "path"),
        ("1\n2\n3", "point 0 has 1"),
        ([[3, 1]], "two points"),
        ([], "two points"),
        ("", "two points"),
        ("__import__('os')", "two points"),
        ([[np.nan, 1], [2, 1]], "first point"),
        (None, "not a NoneType"),
    ],
    ids=range(17),
)
def test_what_cant_be_read_is_refused(path, said):
    with pytest.raises(InputError) as raised:
        reviewed(path)
    assert said in str(raised.value)
    assert raised.value.loc[0] == "path"


def test_rest_and_the_command_line_answer_as_python_does(client, tmp_path, capsys):
    body = {"problem": {"kind": "function", "formula": "x^2 + 10y^2"}, "method": {"learning_rate": 0.06}}
    expected = json.loads(review(body, PATH).to_json())
    assert (expected["agrees"], expected["first_difference"], expected["slip"]) == (False, 0, "missing_two")
    for path in (PATH.tolist(), TEXTS["list"]):
        assert client.post("/reviews", json=body | {"path": path}).json() == expected
    refusal = client.post("/reviews", json=body | {"path": "[[3. 1.]\n ...\n [0. 0.]]"})
    assert (refusal.status_code, refusal.json()["detail"][0]["loc"][-1]) == (422, "path")

    (file := tmp_path / "path.txt").write_text(TEXTS["list"])
    command = ["review", "x^2 + 10y^2", "--path", str(file), "--lr"]
    assert main([*command, "0.06", "--json"]) == 5
    assert json.loads(capsys.readouterr().out) == expected
    assert main([*command, "0.03", "--language", "ko"]) == 0
    assert "일치합니다" in capsys.readouterr().out
    assert main([*command, "0.03", "--optimizer", "gd,adam"]) == 2
