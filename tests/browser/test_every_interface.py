"""The page, the REST API, the Python interface and the command line share one engine."""

import json

import numpy as np
import pytest

import descentlab
from descentlab.cli import main

GENERATOR = np.random.default_rng(2)
X = GENERATOR.uniform(0, 9, 3000)
Y = 1 + 2 * X + GENERATOR.normal(size=3000)


def follow(playground, link):
    playground.page.goto(link)
    playground.page.wait_for_selector("#landscape-paths .plot", state="attached")
    return playground.settle()


def test_all_four_give_the_same_numbers(playground, client, server_url, tmp_path, capsys):
    table = tmp_path / "table.csv"
    np.savetxt(table, np.column_stack([X, Y])[:50], delimiter=",", header="x,y", comments="")
    method = {"optimizer": "adam", "variant": "minibatch", "batch_size": 8, "schedule": "cosine"}

    python = descentlab.run(data=table, **method, max_epochs=20, seed=3)

    options = [f"--{name.replace('_', '-')}={value}" for name, value in method.items()]
    assert main(["run", str(table), *options, "--max-epochs=20", "--seed=3", "--json"]) == 0
    command_line = json.loads(capsys.readouterr().out)

    dataset = client.post("/datasets", files={"file": table.read_bytes()}).json()["id"]
    problem = {"kind": "regression", "dataset": dataset}
    body = {"problem": problem, "method": method, "stop": {"max_epochs": 20}, "seed": 3}
    rest = client.post("/runs", json=body).json()

    assert rest["steps"] == 140
    assert rest == command_line == json.loads(python.to_json())
    page = follow(playground, python.link(server_url)).paths()[0]
    np.testing.assert_allclose(page, rest["trajectory"]["params"], rtol=1e-12)


def test_a_comparisons_link_opens_its_runs(playground, server_url):
    runs = descentlab.compare("himmelblau", ["gd", "bfgs"], start="random", seed=2, max_steps=40)
    for drawn, run in zip(follow(playground, runs.link(server_url)).paths(), runs, strict=True):
        np.testing.assert_allclose(drawn, run.trajectory.params, rtol=1e-12)


def test_a_large_table_reaches_the_playground_only_when_it_is_stored(playground, server, monkeypatch):
    monkeypatch.setenv("DESCENTLAB_DATA_DIR", str(server.data_dir))
    result = descentlab.run(data=(X, Y), max_steps=20)
    address = f"/datasets/{result.request['problem']['dataset']}"
    assert len(result.link()) < 1000 and server.client.get(address).status_code == 404
    assert follow(playground, result.link(server.url, store=True)).paths()[0][-1] == pytest.approx(
        result.params
    )


def test_the_python_figure_has_the_pages_contours_and_colours(playground, server_url):
    result = descentlab.run("x^2 + 4y^2", start=[3, 1])
    ground, path, *_ = json.loads(result.plot().to_json())["data"]
    (shown,) = follow(playground, result.link(server_url)).traces("#landscape-ground")
    assert ground["colorscale"] == shown["colorscale"]
    assert ground["line"] | {"color": ground["line"]["color"].replace(" ", "")} == shown["line"]
    assert path["line"]["color"] == playground.traces("#landscape-paths")[0]["line"]["color"]
