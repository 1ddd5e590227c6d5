"""From bytes to text, for a reader of either language."""

from io import BytesIO
from random import Random

import pytest

from descentlab.messages import LANGUAGES, speaking
from descentlab.tables.reading import decoding
from tests.tables.files import cells, notes, read, refusal

ROWS = "\r\n170,65\r\n160,55"


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        *[("키,몸무게", name) for name in ("utf-8", "utf-8-sig", "utf-16", "cp949")],
        ("날짜,평균기온(℃)", "cp949"),
        ("élève,été", "utf-8"),
        ("T (°C),T (°F)", "utf-8"),
        ("x,y", "utf-16-le"),
    ],
)
def test_unicode_and_korean_names_are_read_in_any_language(names, encoding, language):
    with speaking(language):
        table = read((names + ROWS).encode(encoding))
    assert cells(table) == dict(zip(names.split(","), [[170, 160], [65, 55]], strict=True))


@pytest.mark.parametrize("names", ["T (°C),T (°F)", "Temp °C,Temp °F", "Größe,coût €", "T (°C),µ"])
def test_western_names(names):
    table = read((names + ROWS).encode("cp1252"))
    assert list(table.columns) == names.split(",")
    assert "cp1252" in notes(table)["encoding"]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("names", ["Höhe,Fläche (m²)", "Température,coût €", "T (°),Année"])
def test_western_names_that_spell_nothing_in_korean_are_read_in_any_language(names, language):
    with speaking(language):
        assert list(read((names + ROWS).encode("cp1252")).columns) == names.split(",")


@pytest.mark.parametrize(("names", "language"), [("Größe,Gewicht", "en"), ("T (°C),T (°F)", "ko")])
def test_bytes_that_spell_something_in_both_are_noted_with_the_fix(names, language):
    content = (names + ROWS).encode("cp1252")
    with speaking(language):
        assert "cp1252" in notes(read(content))["encoding"]
        assert list(read(content, encoding="cp1252").columns) == names.split(",")


@pytest.mark.parametrize("language", LANGUAGES)
def test_utf8_is_never_taken_for_anything_else(language):
    random = Random(0)
    for _ in range(300):
        text = "".join(random.choices("éäß°±αβ√키값😀,.%1aB\n", k=random.randint(1, 30)))
        with speaking(language):
            assert decoding.detected_encoding(BytesIO(text.encode())) == "utf_8"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp949"])
@pytest.mark.parametrize("examined", range(40, 56, 2))
def test_the_examined_part_may_end_inside_a_word(encoding, examined, monkeypatch):
    monkeypatch.setattr(decoding, "_EXAMINED", examined)
    assert read(("x,city\n" + "1,서울특별시\n" * 20).encode(encoding)).columns["city"].levels == (
        "서울특별시",
    )


@pytest.mark.parametrize(
    ("word", "encoding", "language"),
    [
        ("Zürich", "cp1252", "en"),
        ("서울", "cp949", "en"),
        ("Malmö", "cp1252", "ko"),
        ("똠방각하", "cp949", "ko"),
        ("서울", "utf-8", "en"),
        ("서울", "utf-16", "en"),
    ],
)
def test_the_only_foreign_word_may_come_late(word, encoding, language):
    with speaking(language):
        table = read(("x,city\n" + "1.5,Bern\n" * 40_000 + f"2.5,{word}").encode(encoding))
    assert table.columns["city"].levels == ("Bern", word)


def test_beyond_what_is_examined_a_file_is_utf8_or_is_refused(monkeypatch):
    monkeypatch.setattr(decoding, "_EXAMINED", 100)
    text = "x,city\n" + "1.5,Bern\n" * 50 + "2.5,Zürich"
    assert read(text).columns["city"].levels == ("Bern", "Zürich")
    assert refusal(text.encode("cp1252")).loc == ("encoding",)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("labels", [("남", "여"), ("불합격", "합격"), ("아니오", "예")])
def test_a_few_korean_words_may_keep_coming(labels, language):
    text = "x,group\n" + "".join(f"{row}.5,{labels[row % 2]}\n" for row in range(200))
    with speaking(language):
        assert read(text.encode("cp949")).columns["group"].levels == labels


def test_a_cell_of_line_noise_is_a_stray_and_no_sign_of_a_binary_file():
    assert cells(read(b"x,y\n1,2\n3,\x04\xbb\n" + b"5,6\n" * 30))["y"][:3] == [2, None, 6]


def test_the_server_may_list_other_encodings(monkeypatch):
    monkeypatch.setenv("DESCENTLAB_ENCODINGS", "ascii,utf-8,shift_jis")
    assert list(read(("身長,体重" + ROWS).encode("shift_jis")).columns) == ["身長", "体重"]


def test_the_encoding_can_be_given():
    data = "рост,вес\n1,2".encode("cp1251")
    assert list(read(data, encoding="cp1251").columns) == ["рост", "вес"]
    for name in ("utf-8", "no such", "zip", "unicode_escape", "\0"):
        assert refusal(data, encoding=name).loc == ("encoding",)


@pytest.mark.parametrize("end", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp949"])
def test_a_piece_may_end_within_a_line_end_or_a_character(end, encoding, monkeypatch):
    monkeypatch.setattr(decoding, "_PIECE", 1)
    table = read(end.join(["도시,y", "서울,1", "", "# 끝", "부산,2", ""]).encode(encoding), encoding=encoding)
    assert cells(table) == {"도시": ["서울", "부산"], "y": [1, 2]}
    assert "line 4" in notes(table)["comments"]


@pytest.mark.parametrize("row", [b"\xe9,1", b"a,1\xe9", b"# \xe9"])
def test_a_wrong_byte_far_below_the_sample_is_refused(row):
    data = b"k,y\n" + b"a,1\nb,2\n" * 5_000 + row
    assert refusal(data, encoding="utf-8").key == "reading.wrong_encoding"
