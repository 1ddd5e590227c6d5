import mpmath
import numpy as np
import pytest
import sympy
from sympy.parsing import sympy_parser

from descentlab.messages import speaking
from descentlab.problems.function import FunctionProblem, FunctionSpec
from descentlab.problems.presets import preset_entries
from descentlab.runtime.watch import Watch

ENTRIES = preset_entries()
each_preset = pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)


def oracle(entry, module):
    """The function as SymPy reads it, once every name stands apart."""
    text = entry.formula.replace("|x|", "Abs(x)").replace("|y|", "Abs(y)").replace("ln x", "ln(x)")
    for name in entry.parameters:
        text = text.replace("exp", "EXP").replace(name, f" {name} ").replace("EXP", " exp")
    symbols = {name: sympy.Symbol(name) for name in entry.parameters}
    rules = (sympy_parser.auto_number, sympy_parser.implicit_multiplication, sympy_parser.convert_xor)
    expression = sympy_parser.parse_expr(text, symbols | {"e": sympy.E}, (*rules, sympy_parser.rationalize))
    return sympy.lambdify(list(symbols.values()), expression, module)


@each_preset
def test_the_start_and_the_minima_are_in_view(entry):
    low, high = np.array(entry.view).T
    points = np.array([entry.start, *entry.minima])
    assert points.shape[1] == len(low) == len(entry.parameters)
    assert ((low < points) & (points < high)).all()
    problem = FunctionProblem(FunctionSpec(preset=entry.name), Watch())
    losses, gradients = problem.gradients(problem.default_start())
    assert losses[0] == pytest.approx(oracle(entry, "numpy")(*map(float, entry.start)))
    assert np.isfinite(gradients).all()
    assert gradients.any()


@pytest.mark.parametrize("entry", [entry for entry in ENTRIES if entry.minima], ids=lambda entry: entry.name)
def test_the_stated_minima(entry):
    generator, size = np.random.default_rng(0), len(entry.parameters)
    function = oracle(entry, "mpmath")
    with mpmath.workdps(80):
        for minimum in entry.minima:
            point = np.array([mpmath.mpf(value) for value in minimum])
            lowest = function(*point)
            for move in np.concatenate([np.eye(size), generator.normal(size=(10, size))]):
                for distance in (1e-12, -1e-12, 1e-3, -1e-3):
                    assert function(*(point + distance * move)) >= lowest

    function = oracle(entry, "numpy")
    depths = function(*np.array(entry.minima).T)
    assert (np.diff(depths) > -1e-12).all()
    assert function(*generator.uniform(*np.array(entry.view).T, (20_000, size)).T).min() >= depths[0]


def test_there_are_enough_in_both_languages():
    with speaking("ko"):
        korean = preset_entries()
    assert len(ENTRIES) >= 24
    assert {len(entry.parameters) for entry in ENTRIES} >= {1, 2, 3}
    assert not any(entry.label.isascii() or entry.summary.isascii() for entry in korean)
