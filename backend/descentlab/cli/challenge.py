"""Make the link of a challenge: a fixed problem with a goal."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter

import descentlab
from descentlab.cli.run import declare_run, problem_and_settings, refused
from descentlab.messages import LANGUAGES
from descentlab.messages.errors import InputError

_EXAMPLES = """examples:
  descentlab challenge "x^2 + 10y^2" --start 3,1 --optimizer momentum --steps 80
  descentlab challenge rosenbrock --optimizer adam --steps 200 --target-loss 0.01 --allow learning_rate

exit codes:
  0 done, 2 bad input, 130 interrupted"""
_GOAL = ("allow", "goal", "steps", "target_loss")


def declare(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [PROBLEM] [options]"
    parser.epilog, parser.formatter_class = _EXAMPLES, RawDescriptionHelpFormatter
    add = parser.add_argument_group("the challenge").add_argument
    add("--goal", choices=("minimum", "loss"), help="by default the minimum, unless a loss is given")
    add("--steps", type=int, metavar="N", help="in which to meet it; by default, suggested")
    add("--target-loss", type=float, metavar="LOSS", help="the most that the loss may be after them")
    add("--allow", type=lambda text: text.split(","), metavar="A,B", help="by default, the rate and momentum")
    declare_run(parser, without=("max-epochs", "grad-tol", "step-tol", "loss-tol", "patience", "time-limit"))
    add = parser.add_argument_group("output").add_argument
    add("--server", metavar="URL", help="the playground that the link opens")
    add("--json", action="store_true", help="the answer, as the REST API gives it")
    add("--language", choices=LANGUAGES, default="en", help="of messages")


def execute(arguments: Namespace) -> int:
    with descentlab.speaking(arguments.language):
        try:
            problem, settings = problem_and_settings(arguments)
            methods = [*(arguments.optimizer or ()), *({"rule": rule} for rule in arguments.rule or ())]
            if len(methods) > 1:
                raise InputError("challenge.of_one")
            goal = {name: getattr(arguments, name) for name in _GOAL}
            challenge = descentlab.challenge(problem, **settings | (methods[0] if methods else {}) | goal)
            print(
                challenge.to_json() if arguments.json else f"{challenge}\n{challenge.link(arguments.server)}"
            )
            return 0
        except InputError as error:
            return refused(error)
