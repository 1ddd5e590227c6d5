"""The `descentlab` command.

Each subcommand is a module with `declare(parser)` and `execute(arguments)`, which returns the exit code.
It imports what it needs inside `execute`, so that `--help` and `--version` answer at once.
"""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from descentlab.cli.pipes import reader_has_left
from descentlab.messages.errors import InputError
from descentlab.runtime.encodings import SPELLED
from descentlab.runtime.version import VERSION

COMMANDS = ("serve", "run", "review", "talk", "challenge", "datasets", "lessons", "homework", "compile")

BAD_INPUT = 2  # As argparse has it.
INTERRUPTED = 130
PIPE_CLOSED = 141  # As a shell reports SIGPIPE.


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="descentlab", description="A playground for gradient descent.")
    parser.add_argument("--version", action="version", version=f"descentlab {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = importlib.import_module(f"{__name__}.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(execute=module.execute)
        module.declare(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELLED)
    arguments = _parser().parse_args(argv)
    try:
        code = arguments.execute(arguments)
        sys.stdout.flush()
        return code
    except OSError as error:
        if not reader_has_left(error):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again on its way out.
        return PIPE_CLOSED
    except InputError as error:
        print(f"descentlab: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
