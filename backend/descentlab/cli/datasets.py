"""List or remove the datasets that were uploaded, or restore them from a backup."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from descentlab.messages import say
from descentlab.messages.errors import InputError, StorageFullError

if TYPE_CHECKING:
    from descentlab.tables.storing.store import DatasetStore, StoredDataset

_NAMES_WIDTH = 60


def declare(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", dest="action", required=True)
    listing = actions.add_parser("list", help="show each dataset's id, date, size and columns")
    removing = actions.add_parser("remove", help="delete datasets, also while the server runs")
    removing.add_argument("ids", nargs="+", metavar="ID")
    restoring = actions.add_parser("restore", help="add the datasets in a copy of the data folder")
    restoring.add_argument("backup", type=Path, metavar="BACKUP")
    for action in (listing, removing, restoring):
        action.add_argument("--data-dir", metavar="FOLDER", help="where datasets are kept")


def _line(dataset: "StoredDataset") -> str:
    # The names are strangers' text, which mustn't control the terminal.
    names = "".join(each if each.isprintable() else "?" for each in ", ".join(dataset.columns)[:_NAMES_WIDTH])
    content = (
        say("server.dataset_damaged")
        if dataset.rows is None
        else say("server.dataset_content", rows=dataset.rows, names=names)
    )
    added = dataset.added.astimezone()
    return f"{dataset.id}  {added:%Y-%m-%d %H:%M}  {dataset.size / 1024:9,.0f} kB  {content}"


def _list(store: "DatasetStore") -> None:
    datasets = store.list()
    for dataset in datasets:
        print(_line(dataset))
    megabytes = sum(dataset.size for dataset in datasets) / 2**20
    print(say("server.datasets_total", count=len(datasets), megabytes=megabytes, folder=store.folder))


def _restore(store: "DatasetStore", backup: Path) -> int:
    from descentlab.tables.storing.store import dataset_files
    from descentlab.tables.storing.stored_file import open_table

    paths = dataset_files(backup)
    if not paths:
        raise InputError("server.backup_empty", folder=backup)
    restored = set()
    for path in paths:
        try:
            restored.add(store.add(open_table(path)))
        except StorageFullError:
            raise
        except (InputError, OSError):
            continue  # Another folder of the backup may have an intact copy.
    lost = [path for path in paths if path.stem not in restored]
    for path in lost:
        print(say("server.dataset_not_restored", path=path), file=sys.stderr)
    total = len({path.stem for path in paths})
    print(say("server.datasets_restored", count=len(restored), total=total, folder=store.folder))
    return int(bool(lost))


def execute(arguments: Namespace) -> int:
    from descentlab.api.settings import settings
    from descentlab.tables.storing.store import DatasetStore

    store = DatasetStore(arguments.data_dir or settings().data_dir)
    if arguments.action == "restore":
        return _restore(store, arguments.backup)
    if arguments.action == "list":
        _list(store)
    else:
        for dataset in dict.fromkeys(arguments.ids):
            store.remove(dataset)
            print(say("server.dataset_removed", id=dataset))
    return 0
