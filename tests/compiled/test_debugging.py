"""What docs/compiled-code.md promises someone who is looking for a slip."""

import json

import numpy as np
import pytest

pytestmark = pytest.mark.slow

RULES, LINE = "methods/optimizers/momentum.py", "    for i in range(len(velocity)):\n"
RUN = """\
import descentlab
descentlab.run("x^2", start=[3], optimizer="momentum", learning_rate=0.25, max_steps=2)
"""
SWEEP = """\
import descentlab
descentlab.sweep("x^2", {"start.x": (1, 2, 2000)}, optimizer="momentum", learning_rate=0.25, max_steps=5000)
"""
PRINTING_ROUTINE = """\
from descentlab.compiled.kernels import Kernel, inlined

@inlined
def inner(x):
    print("x is", x)

@Kernel
def outer(x: float) -> None:
    inner(x)

outer(1.5)
"""
BEYOND_AN_ADDRESS = """\
import numpy
from descentlab.compiled.numerics.dense import fill_floats
from descentlab.compiled.numerics.packs import address_of
fill_floats(address_of(numpy.zeros(9)[:5]), 5, 1.0)
print("filled")
fill_floats(address_of(numpy.zeros(9)[:5]), 6, 1.0)
"""
EVERY_KIND = """\
import json, numpy, descentlab
from descentlab.methods.optimizers import OPTIMIZERS
x = numpy.linspace(0.1, 2, 11)
data = {"x": x, "y": numpy.exp(-x), "class": (numpy.sin(9 * x) > 0) * 1}
table = {"data": data, "features": ["x"], "target": "y"}
formula = "(x - 1)^2 + 3y^2 + sin(x y) + exp(x/3) + tanh(y) + ln(2 + x^2) + (1 + y^2)^0.3 + atan(x)"
runs = [
    {"problem": formula, "start": [0.5, 1], "optimizer": name}
    for name in OPTIMIZERS if name not in ("gauss_newton", "levenberg_marquardt", "frank_wolfe")
]
runs += [
    {"problem": formula, "start": [0.5, 1], "optimizer": "frank_wolfe", "constraint": "l1_ball"},
    table | {"l1": 0.1, "constraint": "simplex", "line_search": "backtracking"},
    {"problem": formula, "start": [0.5, 1], "noise": 0.1, "schedule": "cosine"},
    table | {"variant": "stochastic"},
    table | {"variant": "minibatch", "batch_size": 4, "loss": "huber"},
    table | {"model": "logistic", "target": "class", "optimizer": "newton"},
    table | {"model": "network", "hidden": [3, 2]},
    table | {"problem": "a exp(b x)", "start": [1, 1], "optimizer": "levenberg_marquardt"},
]
rates = {"learning_rate": (0.05, 0.1, 2)}  # A sweep has no verdict, whose experiments would be slow.
shared = {"learning_rate": 0.1, "max_steps": 3, "include": ["final_params"]}
ends = [descentlab.sweep(run.pop("problem", None), rates, **run, **shared) for run in runs]
print(json.dumps([end.final_params.ravel().tolist() for end in ends]))
"""


@pytest.fixture
def slip(scratch):
    scratch.replace(RULES, "velocity[i] = momentum * velocity[i]", "velocity[i] = momentum * velocity[i + 1]")
    return scratch


@pytest.mark.parametrize("code", [RUN, SWEEP], ids=["run", "sweep"])
def test_with_bounds_checks_a_wrong_index_in_a_rule_raises(slip, code):
    done = slip.python(code, NUMBA_BOUNDSCHECK=1)
    assert done.returncode == 1
    assert done.stderr.endswith("IndexError: index is out of bounds\n")


def test_plain_python_shows_the_line_of_the_slip(slip):
    last_lines = "".join(slip.python(RUN, NUMBA_DISABLE_JIT=1).stderr.splitlines()[-4:])
    assert "momentum.py" in last_lines
    assert "velocity[i + 1]" in last_lines
    assert "IndexError: index 1 is out of bounds" in last_lines


def test_plain_python_also_checks_memory_that_is_named_by_its_address(scratch):
    done = scratch.python(BEYOND_AN_ADDRESS, NUMBA_DISABLE_JIT=1)
    assert done.stdout == "filled\n"
    assert "IndexError" in done.stderr


def test_the_debugger_stops_in_a_rule(scratch):
    scratch.replace(RULES, LINE, f"    if step.number == 2: breakpoint()\n{LINE}")
    typed = "p step.w.tolist(), own.v.tolist(), float(own.momentum)\nimport os; os._exit(0)\n"
    shown = scratch.output(RUN, typed, NUMBA_DISABLE_JIT=1, PYTHONUNBUFFERED=1)
    assert "([1.5], [6.0], 0.9)" in shown  # w = 3 − 0.25·6


def test_a_compiled_rule_prints_and_asserts(scratch):
    checks = '    print("at", step.number, step.w[0])\n    assert step.number < 2, "far enough"\n'
    scratch.replace(RULES, LINE, checks + LINE)
    done = scratch.python(RUN)
    assert done.stdout == "at 1 3.0\nat 2 1.5\n"
    assert done.stderr.endswith("AssertionError: far enough\n")


def test_a_routine_prints_both_when_compiled_and_when_loaded(scratch):
    for _ in range(2):
        assert scratch.output(PRINTING_ROUTINE, DESCENTLAB_CACHE_DIR=scratch.folder / "cache") == "x is 1.5\n"


def test_plain_python_takes_the_same_steps(scratch):
    compiled, plain = (json.loads(scratch.output(EVERY_KIND, NUMBA_DISABLE_JIT=off)) for off in (0, 1))
    np.testing.assert_allclose(np.concatenate(plain), np.concatenate(compiled), rtol=1e-10)
