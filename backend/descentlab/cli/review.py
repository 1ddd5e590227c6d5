"""Check the points that your own code printed against a method."""

import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from pathlib import Path

import descentlab
from descentlab.cli.run import declare_run, problem_and_settings, refused
from descentlab.messages import LANGUAGES
from descentlab.messages.errors import InputError

DIFFERS = 5

_EXAMPLES = """examples:
  descentlab review "x^2 + 10y^2" --path points.csv --optimizer adam --lr 0.1
  python mine.py | descentlab review houses.csv --path - --target price --variant stochastic --lr 0.01

exit codes:
  0 the path agrees, 5 it differs, 2 bad input, 130 interrupted"""


def declare(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [PROBLEM] --path FILE [options]"
    parser.epilog, parser.formatter_class = _EXAMPLES, RawDescriptionHelpFormatter
    add = parser.add_argument
    add("--path", required=True, metavar="FILE", help="a CSV or a print-out of every point, or -")
    declare_run(parser, without=("start", "grad-tol", "step-tol", "loss-tol"))
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="the answer, as the REST API gives it")
    add("--link", action="store_true", help="add the address that opens the review in the playground")
    add("--language", choices=LANGUAGES, default="en", help="of messages")


def execute(arguments: Namespace) -> int:
    with descentlab.speaking(arguments.language):
        try:
            problem, settings = problem_and_settings(arguments)
            method, *others = arguments.optimizer or [{}]
            if others:
                raise InputError("python.review_of_one")
            path = sys.stdin.buffer if arguments.path == "-" else Path(arguments.path)
            review = descentlab.review(problem, path, **settings | method)
            print(review.to_json() if arguments.json else review)
            if arguments.link:
                print(review.link(), file=sys.stderr if arguments.json else sys.stdout)
            return 0 if review.agrees else DIFFERS
        except InputError as error:
            return refused(error)
