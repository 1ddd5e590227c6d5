"""A restore brings back all that a backup holds, or says what it couldn't."""

import pytest

from descentlab.cli import main
from descentlab.tables.inline import table_from_columns
from descentlab.tables.storing.store import DatasetStore
from tests.folders import copy_folder
from tests.tables.files import cells


def add(folder, number):
    return folder / f"{DatasetStore(folder).add(table_from_columns({'x': [number] * 100}))}.table"


def damage(path):
    path.write_bytes(path.read_bytes()[:-200] + bytes(200))


def numbers(folder):
    store = DatasetStore(folder)
    return sorted(cells(store.get(dataset.id))["x"][-1] for dataset in store.list())


@pytest.fixture
def restore(tmp_path):
    return lambda: main(
        ["datasets", "restore", str(tmp_path / "backup"), "--data-dir", str(tmp_path / "data")]
    )


def test_nested_backups_come_back_beside_what_is_there(tmp_path, restore, capsys):
    add(tmp_path / "backup", 1)
    copy_folder(tmp_path / "backup", tmp_path / "backup/data")
    add(tmp_path / "backup/data", 2)
    add(tmp_path / "data", 3)
    damage(add(tmp_path / "data", 1))
    for _ in range(2):
        assert restore() == 0
        assert "2 of 2 datasets" in capsys.readouterr().out
        assert numbers(tmp_path / "data") == [1, 2, 3]


def test_a_damaged_file_is_named_unless_there_is_an_intact_copy(tmp_path, restore, capsys):
    lost, spare = add(tmp_path / "backup", 1), add(tmp_path / "backup", 2)
    add(tmp_path / "backup/data", 2)
    damage(lost)
    damage(spare)
    assert restore() == 1
    out, err = capsys.readouterr()
    assert "1 of 2 datasets" in out and lost.name in err and spare.name not in err
    assert numbers(tmp_path / "data") == [2]


def test_a_folder_without_datasets_is_no_backup(restore, capsys):
    assert restore() == 2
    assert "no datasets in" in capsys.readouterr().err
