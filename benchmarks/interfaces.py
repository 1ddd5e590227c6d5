"""The Python interface and the command line, on a small and a large input. These have no peer."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import descentlab
from benchmarks.features import CHAIN, WAVY
from benchmarks.harness import Row, as_csv, linear_table, median_seconds
from tests.homework import classroom
from tests.servers import COMMAND, environment

OPTIMIZERS = ["gd", "momentum", "rmsprop", "adam"]
RATES = (1e-3, 1, 16, "log")


def calls(problem: str | None, settings: dict[str, Any]) -> dict[str, Callable[[], Any]]:
    settings = settings | {"max_steps": 500}
    result = descentlab.run(problem, **settings)
    return {
        "run": lambda: descentlab.run(problem, **settings),
        "compare, four methods": lambda: descentlab.compare(problem, OPTIMIZERS, **settings),
        "sweep, 16 rates": lambda: descentlab.sweep(problem, {"learning_rate": RATES}, **settings),
        "plot": result.plot,
        "plot, playing": lambda: result.plot(play=True),
        "review": lambda: descentlab.review(result.request, result.trajectory.params),
        "to_html": result.to_html,
        "to_html, 21 rates": lambda: result.to_html(slider="learning_rate"),
        "to_gif": result.to_gif,
        "to_mp4": result.to_mp4,
        "to_csv": result.to_csv,
        "to_json": result.to_json,
    }


def commands(problem: list[str], folder: Path) -> dict[str, list[str]]:
    run = [*COMMAND, "run", *problem, "--max-steps", "500"]
    return {
        "run": run,
        "run, four methods": [*run, "--optimizer", ",".join(OPTIMIZERS)],
        "run --vary, 16 rates": [*run, "--vary", "learning_rate=" + ":".join(map(str, RATES))],
        "run --html": [*run, "--html", str(folder / "figure.html")],
    }


def timed_process(work: str, command: list[str]) -> Row:
    return Row(work, median_seconds(lambda: subprocess.check_output(command, env=environment()), 0, 1))


def homework(folder: Path, count: int) -> Iterator[Row]:
    """Five problems each, and a third of the answers have a slip."""
    ids, week, table = (
        [f"{number:06}" for number in range(count)],
        folder / f"week-{count}",
        folder / "table.csv",
    )
    table.write_text("\n".join(ids))
    options = ["--kinds", "gradient,step,momentum,minibatch,adam", "--secret", "owl", "--out", str(week)]
    yield timed_process(
        f"descentlab homework make: {count:,} students", [*COMMAND, "homework", "make", str(table), *options]
    )
    lines = [
        [each, *classroom.answers(week, each, None if at % 3 else "missing_two")]
        for at, each in enumerate(ids)
    ]
    table.write_bytes(classroom.as_csv([["id", *"12345"], *lines]))
    yield timed_process(
        f"descentlab homework mark: {count:,} students", [*COMMAND, "homework", "mark", str(week), str(table)]
    )


def rows() -> Iterator[Row]:
    yield timed_process("descentlab --help", [*COMMAND, "--help"])
    yield timed_process(
        "Python: import and first run", [sys.executable, "-c", "import descentlab as d; d.run('x^2')"]
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for count in (30, 1000):
            yield from homework(folder, count)
        problems: dict[str, tuple[str | None, dict[str, Any], list[str]]] = {
            size: (formula, {}, [formula])
            for size, formula in (("2 variables", WAVY["formula"]), ("50 variables", CHAIN))
        }
        for count in (60, 100_000):
            features, target = linear_table(count, 8)
            file = folder / f"{count}.csv"
            file.write_bytes(as_csv(features, (target > 0) * 1.0))
            size = f"logistic, {count:,} rows"
            yield Row(f"Python load: {size}", median_seconds(lambda file=file: descentlab.load(file), 0.2))
            fit = {"data": descentlab.load(file), "target": "y", "model": "logistic"}
            problems[size] = None, fit, [str(file), "--target", "y", "--model", "logistic"]
        for size, (problem, keywords, arguments) in problems.items():
            for work, call in calls(problem, keywords).items():
                yield Row(f"Python {work}: {size}", median_seconds(call, 0.2, 1))
            for work, command in commands(arguments, folder).items():
                yield timed_process(f"descentlab {work}: {size}", command)
