"""Compile the numerical kernels now, so that the next start is quick."""

from argparse import ArgumentParser, Namespace

from descentlab.messages import say


def declare(parser: ArgumentParser) -> None:
    parser.epilog = "They are kept in DESCENTLAB_CACHE_DIR, by default the user's cache folder."


def execute(_arguments: Namespace) -> int:
    from descentlab.runtime.folders import kernel_folder
    from descentlab.runtime.warmup import warm_up

    def report(done: int, total: int) -> None:
        if done == 0:
            print(say("server.compiling", done=done, total=total), flush=True)

    print(say("server.compiled", count=warm_up(report), folder=kernel_folder()))
    return 0
