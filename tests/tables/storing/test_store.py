"""Nothing that was acknowledged is lost, and nothing half-written is left."""

import errno
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from descentlab.messages.errors import InputError, NotFoundError, StorageFullError
from descentlab.tables.inline import table_from_columns
from descentlab.tables.storing.samples import SAMPLES, sample_table
from descentlab.tables.storing.store import DatasetStore
from descentlab.tables.table import Reading, make_table
from tests.tables.files import cells, read

TEXT = (
    "Survey⏎size;city;day;remark⏎1,5;서울;2024-01-31;a⏎?;Bern;;b⏎-3;;2024-02-01 06:00;é⏎4;Bern;1969-12-31;⏎"
)
TEXT += "5;Bern;2024-03-01;d⏎6;서울;2024-03-02;e⏎7;Bern;2024-03-03;f"
CELLS = {
    "size": [1.5, None, -3, 4, 5, 6, 7],
    "city": ["서울", "Bern", None, "Bern", "Bern", "서울", "Bern"],
    "day": ["2024-01-31", None, "2024-02-01T06:00", "1969-12-31", "2024-03-01", "2024-03-02", "2024-03-03"],
    "remark": ["a", "b", "é", None, "d", "e", "f"],
}
VERSION_1 = Path(__file__).parent / "version_1"


@pytest.fixture
def store(tmp_path):
    return DatasetStore(tmp_path / "datasets")


def numbered(number, rows=100):
    return table_from_columns({"x": [number] * rows})


def files(store):
    return sorted(path.name for path in store.folder.iterdir() if path.name != ".lock")


def python(code, folder):
    prelude = (
        "import os, sys; from descentlab.tables.storing.store import DatasetStore;"
        "from descentlab.tables.inline import table_from_columns; store = DatasetStore(sys.argv[1])\n"
    )
    return subprocess.Popen(
        [sys.executable, "-c", prelude + code, folder],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )


def test_a_table_comes_back_whole(store):
    table = read(TEXT)
    stored = DatasetStore(store.folder).get(store.add(table))
    assert cells(stored) == CELLS
    assert not stored.columns["size"].values.flags.writeable


def test_version_1_still_opens():
    """The file in that folder must never be written again."""
    store = DatasetStore(VERSION_1)
    table = store.get(store.list()[0].id)
    assert cells(table) == CELLS
    kinds = [(column.kind, column.missing) for column in table.columns.values()]
    assert kinds == [("number", 1), ("category", 1), ("date", 1), ("text", 1)]
    assert read(TEXT).id == table.id, "Share links hold ids, so the same file must keep its id."


def test_what_a_file_skipped_is_neither_stored_nor_told_of_an_older_dataset(store):
    path = store.folder / f"{store.add(read(TEXT))}.table"
    assert b"Survey" not in path.read_bytes()
    assert b"Survey" in (VERSION_1 / path.name).read_bytes()
    older = DatasetStore(VERSION_1).get(path.stem)
    assert (older.notes, older.reading, older.sheets) == ((), Reading(), ())


def test_the_samples_never_change():
    ids = {name: make_table(list(sample_table(name).columns.values())).id[:8] for name in SAMPLES}
    assert ids == {
        "tilted": "37156104",
        "line": "ec901151",
        "three_points": "c2900bb5",
        "houses": "9c13d6a2",
        "curve": "26ba64fb",
        "saturation": "8a13e070",
        "wave": "9d3173fd",
        "two_classes": "5f33ad39",
        "two_classes_ko": "4ddaa9ed",
        "moons": "4b6262c7",
        "three_classes": "c3b3def7",
        "circles": "e8062ef8",
        "xor": "cd1779ff",
        "spiral": "9c1c697b",
        "many_rows": "3cf2e7c2",
    }


def test_nothing_is_created_before_the_first_add(store):
    assert (store.list(), store.get("line").rows) == ([], 60)
    assert store.get(store.hold(numbered(1))).rows == 100
    assert not store.folder.exists()


def test_without_a_folder_tables_stay_in_memory():
    store, table = DatasetStore(), numbered(1)
    assert store.get(store.add(table)) is table
    store.remove(table.id)
    with pytest.raises(NotFoundError):
        store.get(table.id)


@pytest.mark.parametrize(
    "dataset", ["", "0" * 32, "../" + "0" * 29, "/etc/passwd", "a" * 9999, "\0", "\ud800", ".lock"]
)
def test_unknown_ids_are_not_found(store, dataset):
    store.add(numbered(1))
    for attempt in (store.get, store.remove):
        with pytest.raises(NotFoundError) as caught:
            attempt(dataset)
        assert len(str(caught.value).encode()) < 300


def test_list_and_remove_as_seen_by_another_store(store):
    first, second = store.add(numbered(1)), store.add(numbered(2, rows=5))
    assert {(d.id, d.rows, d.columns) for d in store.list()} == {(first, 100, ("x",)), (second, 5, ("x",))}
    assert store.get(first) is store.get(first)
    DatasetStore(store.folder).remove(first)
    with pytest.raises(NotFoundError):
        store.get(first)
    assert [dataset.id for dataset in store.list()] == [second]


def test_a_second_upload_cannot_change_the_notes_of_the_first(store):
    dataset = store.add(read("x,y⏎1,2"))
    assert store.add(read("Someone else's title⏎x,y⏎1,2")) == dataset
    assert store.get(dataset).notes == ()


def test_data_is_flushed_before_its_name_and_the_name_before_the_answer(store, monkeypatch):
    seen = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: seen.append(files(store)))
    dataset = store.add(numbered(1))
    folder_flushes = [[f"{dataset}.table"]] if os.name == "posix" else []  # Windows offers none.
    assert seen == [[".unfinished"], *folder_flushes]


def test_a_process_killed_while_writing_leaves_nothing_lasting(store):
    kept = store.add(numbered(1))
    killed = python(
        "os.fsync = lambda _: os.kill(os.getpid(), 9)\nstore.add(table_from_columns({'x': [2]}))",
        store.folder,
    )
    assert killed.wait() in (-9, 9)  # Windows has no signals, and exits with the number.
    assert [dataset.id for dataset in store.list()] == [kept]
    assert files(DatasetStore(store.folder)) == [f"{kept}.table"]
    assert store.get(store.add(numbered(3))).rows == 100


def test_a_full_quota_refuses_the_new_and_keeps_the_old(store, set_limits):
    kept = store.add(numbered(1))
    set_limits(max_stored_bytes=store.list()[0].size * 2 - 1)
    with pytest.raises(StorageFullError, match="wasn't stored"):
        store.add(numbered(2))
    assert store.add(numbered(1)) == kept
    assert files(store) == [f"{kept}.table"]


def test_a_full_disk_refuses_the_new_and_keeps_the_old(store, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    kept = store.add(numbered(1))
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StorageFullError, match="disk is full"):
        store.add(numbered(2))
    assert files(store) == [f"{kept}.table"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: bytes(len(data)),
        *[
            lambda data, at=at: data[:at] + bytes([data[at] ^ 1]) + data[at:][1:]
            for at in (0, 8, 16, 24, 60, -100)
        ],
    ],
)
def test_damage_spoils_one_dataset_until_it_is_uploaded_again(store, damage):
    damaged, other = store.add(numbered(1)), store.add(numbered(2))
    assert cells(store.get(damaged))
    path = store.folder / f"{damaged}.table"
    path.write_bytes(damage(path.read_bytes()))
    os.utime(path, (1, 1))  # Within one tick of the clock, a change wouldn't show in the file's times.
    with pytest.raises(InputError, match=r"[Uu]pload the file again"):
        cells(store.get(damaged))
    assert cells(store.get(other)) == {"x": [2] * 100}
    assert len(store.list()) == 2
    store.add(numbered(1))
    assert cells(store.get(damaged)) == {"x": [1] * 100}


def test_a_dataset_in_use_is_removed_by_another_process(store):
    dataset = store.add(numbered(1))
    in_use = store.get(dataset).columns["x"].values
    assert python(f"store.remove({dataset!r})", store.folder).wait() == 0
    with pytest.raises(NotFoundError):
        store.get(dataset)
    assert (store.list(), in_use.sum()) == ([], 100)
    assert store.get(store.add(numbered(1))).rows == 100
    del in_use
    assert files(DatasetStore(store.folder)) == [f"{dataset}.table"]


def test_a_damaged_dataset_in_use_is_repaired_by_another_process(store):
    columns = {"x": [1] * 100, "y": [2] * 100}
    dataset = store.add(table_from_columns(columns))
    path = store.folder / f"{dataset}.table"
    path.write_bytes(path.read_bytes()[:-200] + bytes(200))
    in_use = store.get(dataset).columns["x"].values
    assert python(f"store.add(table_from_columns({columns}))", store.folder).wait() == 0
    assert (cells(store.get(dataset)), in_use.sum()) == (columns, 100)


def test_a_file_under_another_name_is_not_served(store):
    shutil.copy(store.folder / f"{store.add(numbered(1))}.table", store.folder / f"{'0' * 32}.table")
    with pytest.raises(InputError, match="damaged"):
        store.get("0" * 32)


def test_threads_and_processes_add_the_same_tables_at_once(store):
    code = "for n in range(8): assert store.get(store.add(table_from_columns({'x': [n] * 100}))).rows == 100"
    others = [python(code, store.folder) for _ in range(2)]
    with ThreadPoolExecutor(8) as pool:
        while any(other.poll() is None for other in others):
            assert len(set(pool.map(store.add, [numbered(n % 4) for n in range(8)]))) == 4
    assert [other.wait() for other in others] == [0, 0]
    assert sorted(store.get(d.id).columns["x"].values[-1] for d in store.list()) == list(range(8))
    assert len(files(store)) == 8
