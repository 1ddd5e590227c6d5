"""Start the playground and its REST API."""

import os
from argparse import ArgumentParser, Namespace

_SETTINGS = (
    "host",
    "port",
    "classroom",
    "class_code",
    "public_url",
    "workers",
    "data_dir",
    "extra_lessons_dir",
)


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--host", help="the address to listen on (127.0.0.1; with --classroom, 0.0.0.0)")
    parser.add_argument("--port", type=int, help="the port to listen on (8000; 0 picks a free one)")
    parser.add_argument(
        "--classroom", action="store_const", const=True, help="serve the whole network, and show its address"
    )
    parser.add_argument("--class-code", metavar="CODE", help="a word that students must give")
    parser.add_argument("--public-url", metavar="URL", help="the address to hand out, if it is another")
    parser.add_argument(
        "--workers", type=int, metavar="N", help="small requests at once (the cores, up to 4)"
    )
    parser.add_argument("--data-dir", metavar="FOLDER", help="where uploaded datasets are kept")
    parser.add_argument(
        "--extra-lessons-dir", metavar="FOLDER", help="your lessons, beside the built-in ones"
    )
    parser.epilog = "Each option is also a variable, such as DESCENTLAB_CLASS_CODE for --class-code."


def execute(arguments: Namespace) -> int:
    # Through the environment, which worker processes inherit.
    for name in _SETTINGS:
        if (value := getattr(arguments, name)) is not None:
            os.environ[f"DESCENTLAB_{name.upper()}"] = str(value)
    # Requests run side by side already, and idle BLAS threads spin on cores that others need.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")

    from descentlab.api.serving import serve

    return serve()
