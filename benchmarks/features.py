"""Every other operation that a user waits for, on a small and a large input. These have no peer."""

import io
import itertools
from collections.abc import Iterator
from typing import Any

import openpyxl

from benchmarks.harness import Row, Wire, as_csv, as_form, linear_table, median_seconds, seconds, serving

WAVY = {"kind": "function", "formula": "sin(2x) cos(y) + 0.1(x^2 + x y + y^2)"}
CHAIN = " + ".join(f"(x{i + 1} - sin x{i})^2 + 0.1x{i}^4" for i in range(1, 50))
METHODS = [{"optimizer": {"name": name}} for name in ("gd", "momentum", "rmsprop", "adam")]
STOP = {"max_steps": 500, "converged": True}


def operations(wire: Wire, problem: dict[str, Any]) -> Iterator[tuple[str, str, dict[str, Any]]]:
    base = {"problem": problem}
    run = wire.post("/runs", base | {"stop": STOP})
    path, filled = run["trajectory"]["params"], run["request"]
    yield "Run, all defaults", "/runs", base
    yield "Four runs, rates chosen", "/comparisons", base | {"methods": METHODS, "stop": STOP}
    for search in ("backtracking", "wolfe", "exact"):
        yield f"Line search, {search}", "/runs", base | {"method": {"line_search": search}, "stop": STOP}
    yield "Surface, 160 × 160", "/surfaces", base | {"paths": [path[:100]], "aspect": 1, "arrows": 16}
    yield "Principal plane", "/surfaces", base | {"paths": [path[:100]], "axes": "principal"}
    yield "Basins", "/basins", base | {"stop": STOP}
    yield "Rate finder", "/rate-scans", base | {"stop": STOP}
    yield "Rate × momentum map", "/rate-maps", base | {"stop": STOP}
    yield "Set a challenge", "/challenges", {"request": base | {"stop": STOP}, "steps": 100}
    yield "Fair race", "/races", base | {"methods": METHODS}
    yield "Many seeds", "/seeds", base | {"start": "random", "stop": STOP}
    yield "Stationary points", "/stationary-points", base
    yield "Convexity search", "/convexity", base
    yield "Chord", "/chords", base | {"a": path[0], "b": path[-1]}
    yield "This step", "/steps", filled | {"step": run["steps"] // 2}
    searched = base | {"method": {"line_search": "wolfe"}, "include": ["model", "search"]}
    yield "A step's geometry", "/steps", searched
    yield "Theory beside four runs", "/convergence", base | {"methods": METHODS, "stop": STOP}
    yield "Check my step", "/checks", filled | {"answer": ", ".join(f"{w:.3f}" for w in path[2])}
    for work, factor in (("right", 1.0), ("with a bug that has no name", 1.01)):
        points = [[round(w * factor ** (k % 2), 4) for w in point] for k, point in enumerate(path)]
        asked = {name: value for name, value in filled.items() if name != "start"}
        yield f"Review a rounded path, {work}", "/reviews", asked | {"path": points}
    yield "CSV export", "/exports/csv", base | {"methods": METHODS, "stop": STOP}
    yield "PyTorch export", "/exports/pytorch", filled
    if problem["kind"] == "regression":
        yield "Fit picture", "/fit-pictures", base | {"points": [path[-1]]}
        ridges = [{"changes": {"problem": {"l2": l2}}} for l2 in (0.01, 0.1, 1)]
        yield "Ridge at three strengths", "/comparisons", base | {"methods": ridges, "stop": STOP}
        yield "Lasso path", "/penalty-paths", base | {"penalty": "l1"}
        yield (
            "Run with patience",
            "/runs",
            {"problem": problem | {"holdout": 0.3}, "stop": STOP | {"patience": 10}},
        )


def seconds_of(wire: Wire, path: str, body: dict[str, Any]) -> float:
    """Each call has another seed, or the default rates would be remembered."""
    seeds = itertools.count(1)

    def reseeded() -> dict[str, Any]:
        seed = {"seed": next(seeds)}
        return body | ({"request": body["request"] | seed} if "request" in body else seed)

    return median_seconds(lambda: wire.send(path, reseeded()), 0.2, 1)


def workbook(rows: int, seed: int) -> bytes:
    book, content = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    sheet.append([f"x{i}" for i in range(10)])
    for row in linear_table(rows, 10, seed)[0].tolist():
        sheet.append(row)
    book.save(content)
    return content.getvalue()


def fresh_inputs(wire: Wire) -> Iterator[Row]:
    """Those that a cache would answer, so each call gets another input."""
    fresh = itertools.count(1)
    for size, formula in (("2 variables", WAVY["formula"]), ("50 variables", CHAIN)):
        time = median_seconds(
            lambda text=formula: wire.send("/formulas", {"formula": f"{text} + {next(fresh)}"})
        )
        yield Row(f"Typeset a formula: {size}", time)
    late = {"problem": WAVY, "method": METHODS[3], "stop": {"max_steps": 10**6}}
    yield Row("Step 900,000 of a run", seconds(lambda: wire.send("/steps", late | {"step": 900_000})))
    yield Row("… and the next", seconds(lambda: wire.send("/steps", late | {"step": 900_001})))
    wire.upload(as_form(workbook(10, 0), "first.xlsx"))
    wire.upload(as_form(as_csv(*linear_table(10, 10))))
    for rows in (200, 20_000):
        book, text = as_form(workbook(rows, 1), "table.xlsx"), as_form(as_csv(*linear_table(rows, 9, 2)))
        yield Row(f"Upload a workbook: {rows:,} × 10", seconds(lambda form=book: wire.upload(form)))
        yield Row(f"Upload a CSV: {rows:,} × 10", seconds(lambda form=text: wire.upload(form)))


def start_server() -> None:
    with serving() as wire:
        wire.server.kill()


def rows() -> Iterator[Row]:
    with serving() as wire:
        features, target = linear_table(100_000, 8)
        problems = {
            "2 variables": WAVY,
            "50 variables": {"kind": "function", "formula": CHAIN},
            "line, 60 rows": {"kind": "regression", "dataset": "line"},
            "logistic, 100,000 rows": wire.store(features, (target > 0) * 1.0)
            | {"model": {"name": "logistic"}},
        }
        for size, problem in problems.items():
            for work, path, body in operations(wire, problem):
                yield Row(f"{work}: {size}", seconds_of(wire, path, body))
        yield from fresh_inputs(wire)
    yield Row("Start the server, until healthy", median_seconds(start_server))
