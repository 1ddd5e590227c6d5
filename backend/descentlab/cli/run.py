"""Descend on a formula, a table or a saved request."""

import gc
import json
import os
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from functools import partial
from typing import Any

import descentlab
from descentlab.cli.outputs import write_outputs
from descentlab.messages import LANGUAGES
from descentlab.messages.errors import InputError
from descentlab.runtime.encodings import as_utf8

NOT_WRITTEN, BAD_INPUT, RAN_AWAY, OUT_OF_TIME = 1, 2, 3, 4

_ANIMATIONS = ("gif", "mp4")

_EXAMPLES = """examples:
  descentlab run "x^2 + 10y^2" --start 3,1 --optimizer adam
  descentlab run rosenbrock --optimizer gd,momentum,bfgs --html figure.html
  descentlab run houses.csv --target price --variant minibatch --schedule step,factor=0.5,every=10
  descentlab run request.json --json

exit codes:
  0 done, 1 an output can't be written, 2 bad input, 3 a run diverged, fell for ever or left the
  function's domain, 4 out of time, 130 interrupted"""


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return float(text) if re.fullmatch(r"[-+]?\.?\d+\.?", text) else text


def _pair(text: str) -> tuple[str, Any]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError("write it as NAME=VALUE")
    return name.strip(), _value(value.strip())


def _pairs(text: str) -> dict[str, Any]:
    return dict(map(_pair, text.split(",")))


def _start(text: str) -> Any:
    parts = text.strip("()[] ").split(",")
    if text == "random":
        return text
    return dict(map(_pair, parts)) if "=" in text else [_value(part.strip()) for part in parts]


def _optimizers(text: str) -> list[dict[str, Any]]:
    """Each name begins a method, and each NAME=VALUE belongs to the one before it."""
    methods: list[dict[str, Any]] = []
    for part in text.split(","):
        if methods and "=" in part:
            methods[-1].update([_pair(part)])
        else:
            methods.append({"optimizer": part.strip()})
    return methods


def _schedule(text: str) -> dict[str, Any] | str:
    name, *parameters = text.split(",")
    return {"name": name, **dict(map(_pair, parameters))} if name.isidentifier() else text


def _constraint(text: str) -> dict[str, Any]:
    name, *fields = re.split(r",(?=\s*\w+\s*=)", text)  # Not at the commas within a list.
    return {"name": name.strip(), **dict(map(_pair, fields))}


def _constants(text: str) -> dict[str, Any]:
    return dict(map(_pair, text.split(",")))


def _missing(text: str) -> dict[str, list[Any]]:
    pairs = [_pair(part) for part in text.split(",")]
    return {name: [value for other, value in pairs if other == name] for name, _ in pairs}


def _axis(text: str) -> tuple[str, tuple[Any, ...]]:
    name, span = _pair(text)
    return name, tuple(map(_value, str(span).split(":")))


# Group → option → (type, placeholder, help). Each is the Python interface's keyword of that name.
_SETTINGS: dict[str, dict[str, tuple[Any, str, str]]] = {
    "method": {
        "start": (_start, "POINT", "3,1 or x=3,y=1 or random"),
        "constants": (_constants, "K=N,M=N", "numbers for names in the formula or the rule, as in k=10"),
        "learning-rate": (float, "RATE", "by default, chosen for the problem"),
        "schedule": (_schedule, "NAME", "with its parameters, as in step,factor=0.5,every=20, or a formula"),
        "variant": (str, "NAME", "batch, stochastic or minibatch"),
        "batch-size": (int, "N", "rows in a mini-batch"),
        "clip": (float, "NORM", "scales a longer gradient down to this"),
        "line-search": (str, "NAME", "none, backtracking, wolfe or exact"),
        "c1": (float, "SHARE", "Armijo's constant of a line search"),
        "c2": (float, "SHARE", "Wolfe's constant"),
        "seed": (int, "N", "fixes everything that is random"),
    },
    "penalty and constraint": {
        "l1": (float, "WEIGHT", "of the lasso penalty"),
        "constraint": (
            _constraint,
            "NAME",
            "as in ball,radius=2 or box,low=0,high=[1,null]; l1_ball; simplex",
        ),
    },
    "data": {
        "data": (str, "FILE", "the table for a model's formula or a saved request"),
        "dataset": (str, "ID", "a sample, such as houses, or an upload"),
        "target": (str, "COLUMN", "the column to predict"),
        "features": (lambda text: text.split(","), "A,B", "the columns to predict from"),
        "missing": (_missing, "A=N,B=N", "numbers that stand for a missing value, as in temp=-200"),
        "model": (str, "MODEL", 'linear, polynomial, logistic, network, or a formula such as "a e^(b x)"'),
        "degree": (int, "N", "of a polynomial, or of a logistic model's features"),
        "hidden": (lambda text: [*map(_value, text.split(","))], "N,N", "units in a network's hidden layers"),
        "init": (str, "NAME", "of a network's weights: uniform, zeros, small, xavier or he"),
        "loss": (str, "NAME", "such as mse, mae, huber, log_loss or hinge"),
        "scaling": (str, "NAME", "such as standardize, minmax or none"),
        "l2": (float, "WEIGHT", "of the ridge penalty"),
        "holdout": (float, "SHARE", "of the rows, to set aside"),
    },
    "reading a file (worked out from it by default)": {
        "separator": (str, "MARK", "a character, or comma, semicolon, tab or space"),
        "decimal": (str, "MARK", "point or comma"),
        "header-row": (int, "N", "the line that holds the names; 0 for none"),
        "encoding": (str, "NAME", "such as cp949"),
        "sheet": (str, "NAME", "of a workbook"),
        "date-order": (str, "ORDER", "dmy, mdy or ymd"),
    },
    "stopping (by default, once converged)": {
        "max-steps": (int, "N", "updates"),
        "max-epochs": (int, "N", "passes over the data"),
        "grad-tol": (float, "SIZE", "when the gradient is smaller"),
        "step-tol": (float, "SIZE", "when a step is shorter"),
        "loss-tol": (float, "SIZE", "when the loss changes by less"),
        "patience": (int, "N", "epochs without a lower held-out loss"),
        "time-limit": (float, "SECONDS", "none by default"),
    },
}


def declare_run(parser: ArgumentParser, without: tuple[str, ...] = ()) -> None:
    """The arguments that say which run is meant."""
    # Or argparse would take "-x^2" and "-1,2" for options.
    parser._negative_number_matcher = re.compile(r"-[^-]")
    add = parser.add_argument
    add("problem", nargs="?", metavar="PROBLEM", help="a formula, a preset, a table, a .json request, or -")
    add(
        "--optimizer",
        type=_optimizers,
        action="extend",
        metavar="NAMES",
        help="gd,adam,beta1=0.8 compares two",
    )
    add(
        "--rule",
        action="append",
        metavar="LINES",
        help='a run by your own rule, as in "v = 0.9v + g; w -= eta v"',
    )
    add("--set", type=_pair, action="append", metavar="NAME=VALUE", help="any other setting: noise=0.1")
    for title, options in _SETTINGS.items():
        group = parser.add_argument_group(title)
        for name, (kind, placeholder, text) in options.items():
            flags = [f"--{name}", "--lr"] if name == "learning-rate" else [f"--{name}"]
            if name not in without:
                group.add_argument(*flags, type=kind, metavar=placeholder, help=text)


def declare(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [PROBLEM] [options]"
    parser.epilog, parser.formatter_class = _EXAMPLES, RawDescriptionHelpFormatter
    declare_run(parser)
    parser.add_argument(
        "--vary", type=_axis, action="append", metavar="AXIS", help="sweep, as in learning_rate=0.01:1:50:log"
    )
    parser.add_argument(
        "--include",
        type=lambda text: text.split(","),
        metavar="A,B",
        help="in a sweep: final_params,holdout_loss",
    )
    add = parser.add_argument_group("output (a FILE of - is standard output)").add_argument
    add("--json", nargs="?", const="-", metavar="FILE", help="the answer, as the REST API gives it")
    add("--csv", metavar="FILE", help="the trajectories, or a sweep's cells")
    add("--html", metavar="FILE", help="the playground's pictures, as a web page that needs no server")
    add(
        "--slider",
        type=lambda text: dict([_axis(text)]) if "=" in text else text,
        metavar="SETTING",
        help="for that page: learning_rate, momentum or a constant, or with a range, as --vary has it",
    )
    add("--gif", metavar="FILE", help="the runs step by step, as a GIF")
    add("--mp4", metavar="FILE", help="likewise, as H.264 video; needs the extra `video`")
    add("--look", type=_pairs, default={}, metavar="A=V,B=V", help="of those two: seconds=4,curves=false")
    add(
        "--convergence",
        action="store_true",
        help="give the errors beside theory's rates, in place of the runs",
    )
    add("--link", action="store_true", help="add the address that opens the run in the playground")
    add("--language", choices=LANGUAGES, default="en", help="of messages")


def _problem(text: str | None, settings: dict[str, Any]) -> Any:
    """A table goes among the settings."""
    from descentlab.library.data import file_bytes
    from descentlab.library.settings import is_file_name, saved_request

    if settings["data"] == "-":
        settings["data"] = sys.stdin.buffer
    if text is None or not (text == "-" or os.path.isfile(text) or is_file_name(text)):
        return text
    content = file_bytes(sys.stdin.buffer if text == "-" else text)
    if text.lower().endswith(".json") or re.match(rb"\s*\{", as_utf8(content)):
        return saved_request(content)
    if settings["data"] is not None:
        raise InputError("library.two_tables")
    settings["data"] = content
    return None


def problem_and_settings(arguments: Namespace) -> tuple[Any, dict[str, Any]]:
    names = [name.replace("-", "_") for options in _SETTINGS.values() for name in options]
    settings = {name: getattr(arguments, name, None) for name in names} | dict(arguments.set or ())
    return _problem(arguments.problem, settings), settings


def _perform(arguments: Namespace) -> Any:
    problem, settings = problem_and_settings(arguments)
    saved = problem if isinstance(problem, dict) else {}
    methods = [*(arguments.optimizer or ()), *({"rule": rule} for rule in arguments.rule or ())]
    settings["progress"] = True
    if len(methods) > 1 or "methods" in saved:
        if arguments.vary:
            raise InputError("library.sweep_of_one")
        settings.setdefault("methods", methods or None)
        return descentlab.compare(problem, **settings)
    settings |= methods[0] if methods else {}
    if arguments.vary or "axes" in saved:
        if arguments.slider:
            raise InputError("talk.sweep_has_no_slider")
        if arguments.convergence:
            raise InputError("library.convergence_of_runs")
        settings.setdefault("axes", dict(arguments.vary or ()) or None)
        settings.setdefault("include", arguments.include)
        return descentlab.sweep(problem, **settings)
    return descentlab.run(problem, **settings)


def _exit_code(result: Any) -> int:
    if isinstance(result, descentlab.Sweep):
        return 0 if result.answer.complete else OUT_OF_TIME
    runs = result.runs if isinstance(result, descentlab.Comparison) else [result]
    if any(run.diagnosis.code in ("diverged", "unbounded", "left_domain") for run in runs):
        return RAN_AWAY
    return OUT_OF_TIME if any(run.stopped_by == "time_limit" for run in runs) else 0


def _outputs(arguments: Namespace) -> dict[str, str]:
    """Format → file. None may be an input, or another output."""
    if arguments.slider and not arguments.html:
        raise InputError("talk.slider_needs_html")
    outputs = {
        kind: file for kind in ("json", "csv", "html", *_ANIMATIONS) if (file := getattr(arguments, kind))
    }
    if arguments.convergence and (arguments.slider or outputs.keys() & _ANIMATIONS):
        raise InputError("library.convergence_has_no_film")
    taken = {os.path.realpath(file) for file in (arguments.problem, arguments.data) if file and file != "-"}
    for file in outputs.values():
        if os.path.realpath(file) in taken:
            raise InputError("library.same_file", path=file)
        taken.add(os.path.realpath(file))
    return outputs


def _write(result: Any, outputs: dict[str, str], arguments: Namespace) -> bool:
    def content(kind: str) -> str | bytes:
        slider = {"slider": arguments.slider} if kind == "html" and arguments.slider else {}
        made = getattr(result, f"to_{kind}")(**(arguments.look if kind in _ANIMATIONS else slider))
        return f"{made}\n" if kind == "json" else made

    return write_outputs({file: partial(content, kind) for kind, file in outputs.items()})


def refused(error: InputError) -> int:
    from descentlab.library.display import harmless

    for line in str(error).split("\n"):
        print(f"descentlab: {harmless(line)}", file=sys.stderr)
    return BAD_INPUT


def execute(arguments: Namespace) -> int:
    # A quarter of a short run's time would go to collecting among the engine's modules, which never die.
    gc.disable()
    from descentlab.library import calls  # noqa: F401

    gc.freeze()
    gc.enable()
    with descentlab.speaking(arguments.language):
        try:
            outputs = _outputs(arguments)
            result = _perform(arguments)
            piped = "-" in outputs.values()
            shown = result.convergence() if arguments.convergence else result
            lines = [repr(shown)] * (not piped) + ([result.link()] if arguments.link else [])
            for line in lines:
                print(line, file=sys.stderr if piped else sys.stdout)
            return _exit_code(result) if _write(shown, outputs, arguments) else NOT_WRITTEN
        except InputError as error:
            return refused(error)
