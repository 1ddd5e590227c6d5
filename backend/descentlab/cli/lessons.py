"""Copy the lessons to a folder of your own, or check a folder's lessons against the engine."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from descentlab.messages import say
from descentlab.messages.errors import InputError


def declare(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", dest="action", required=True)
    copying = actions.add_parser("copy", help="write the built-in lessons to a folder, replacing no file")
    copying.add_argument("path", type=Path, metavar="FOLDER")
    checking = actions.add_parser("check", help="run every check, and exit with 1 if one fails")
    checking.add_argument("path", type=Path, nargs="?", metavar="FILE_OR_FOLDER")
    checking.add_argument("--strict", action="store_true", help="also refuse numbers typed into the prose")


def _copy(folder: Path) -> int:
    from descentlab.lessons.shelf import BUILT_IN, lesson_files

    missing = [path for path in lesson_files(BUILT_IN).values() if not (folder / path.name).exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path in missing:
            (folder / path.name).write_bytes(path.read_bytes())
    except OSError as error:
        raise InputError("lessons.unwritable", folder=folder, reason=error.strerror) from None
    print(say("lessons.copied", count=len(missing), folder=folder.resolve()))
    return 0


def _check(given: Path | None, strict: bool) -> int:
    from descentlab.lessons.checking import lesson_faults
    from descentlab.lessons.shelf import lesson_files, lesson_folders
    from descentlab.operations.context import Context
    from descentlab.runtime.folders import data_folder
    from descentlab.tables.storing.store import DatasetStore

    where = given or lesson_folders()[-1]
    paths = [where] if where.is_file() else list(lesson_files(where).values())
    if not paths:
        raise InputError("lessons.none_in", folder=where)
    failed = False
    for path in paths:
        faults = lesson_faults(path, Context(DatasetStore(data_folder())), strict)
        print("\n".join(faults) or say("lessons.sound", file=path.name))
        failed |= bool(faults)
    return int(failed)


def execute(arguments: Namespace) -> int:
    if arguments.action == "copy":
        return _copy(arguments.path)
    return _check(arguments.path, arguments.strict)
