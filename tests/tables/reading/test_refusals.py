"""Files that are no table, or too large a one."""

import gzip
import io
import random
import re
import tomllib
import zipfile
from importlib.resources import files

import pytest

from descentlab.messages.errors import TooLargeError
from descentlab.runtime.watch import Watch
from descentlab.tables.reading.reader import read_table
from tests.tables.files import read, refusal


def zipped(name):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, "x,y\n1,2")
    return file.getvalue()


NOT_TABLES = {
    "nothing": (b"", "empty"),
    "blanks": (" ⏎⏎\t⏎", "empty"),
    "separators": (",,⏎,,", "empty"),
    "zeros": (bytes(5000), "empty"),
    "header": ("x,y⏎", "no_rows"),
    "noise": (random.Random(0).randbytes(5000), "not_a_table"),
    "picture": (b"\x89PNG\r\n\x1a\n" + random.Random(1).randbytes(500), "not_a_table"),
    "pdf": ("%PDF-1.7⏎1 0 obj⏎2 0 obj", "not_a_table"),
    "letter": (
        "Dear all,⏎this is a letter about the class.⏎It has no table, sadly, at all.⏎Bye",
        "not_a_table",
    ),
    "json": ('[{"x": 1, "y": 2},⏎{"x": 3, "y": 4}]', "markup"),
    "html": ("<!DOCTYPE html>⏎<p>1,2</p>", "markup"),
    "gzip": (gzip.compress(b"x,y\n1,2"), "archive"),
    "zip": (zipped("a.csv"), "archive"),
    "ods": (zipped("content.xml"), "old_workbook"),
    "xls": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old_workbook"),
    "one line": ("1," * 3_000_000, "long_line"),
}


@pytest.mark.parametrize("name", NOT_TABLES)
def test_what_is_no_table_is_refused(name):
    content, key = NOT_TABLES[name]
    assert refusal(content).key == f"reading.{key}"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("1.5 1:0.2 2:3⏎2.5 1:0.4 2:1", "LIBSVM"),
        ("+1 1:10 2:30⏎-1 1:40 3:15", "LIBSVM"),
        ("1⏎0 3:1 7:1⏎1 2:1 9:1", "LIBSVM"),
        ("# a1a⏎+1 3:1 11:1 ⏎-1 qid:2 5:1 # second", "LIBSVM"),
        ("@relation r⏎@attribute a real⏎@attribute b real⏎@data⏎{0 1,1 2}⏎{1 3}", "ARFF"),
        ("1 1:10 2:30⏎0 1:14 2:11", "LIBSVM"),
        ("%%MatrixMarket matrix coordinate real general⏎2 2 2⏎1 1 0.5⏎2 2 7", "Matrix Market"),
    ],
)
def test_a_sparse_format_is_refused_by_its_name(text, name):
    assert name in str(refusal(text))


def test_times_of_day_are_no_sparse_format():
    assert read("1 12:30⏎2 13:45⏎3 14:00").rows == 3


def test_a_few_rows_above_endless_prose_are_no_table():
    assert refusal("x,y⏎" + "1,2⏎" * 500 + "# word⏎" * 60_000).key == "reading.not_a_table"


def test_rows_padded_to_the_width_of_a_sheet_are_not_too_wide():
    assert list(read("".join(row + "," * 16_382 + "⏎" for row in ("x,y", "1,2", "3,4"))).columns) == [
        "x",
        "y",
    ]


def test_limits_are_inclusive(set_limits):
    set_limits(max_rows=3, max_columns=2, max_upload_bytes=40)
    assert read("x,y,⏎1,2,⏎3,4,⏎5,6,").rows == 3
    for content, key in [("1,2⏎" * 4, "rows"), ("1,2,3⏎4,5,6", "columns"), ("1," + "2" * 39, "bytes")]:
        error = refusal(content)
        assert (error.status, error.key) == (413, f"tables.too_many_{key}")


def test_reading_ends_when_time_is_up():
    with pytest.raises(TooLargeError, match="time limit"):
        read_table(b"x,y\n1,2", watch=Watch(seconds=0))


def test_sentences_name_overrides_in_words_that_the_page_has_too():
    catalogue = tomllib.loads((files("descentlab.messages") / "reading.toml").read_text("utf-8"))
    for entry in catalogue.values():
        assert not re.search(r"[a-z]_[a-z]|\bdmy\b|set decimal", " ".join(entry.values()), re.IGNORECASE)


def test_the_callers_file_stays_open():
    file = io.BytesIO(b"x,y\n1,2")
    assert read_table(file).id == read_table(file).id
