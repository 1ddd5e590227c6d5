"""Where the table is in a file, and what its columns are called."""

import pytest

from tests.tables.files import cells, notes, read, refusal

ARFF = "@relation r⏎@attribute n real⏎@attribute k {'x y',z}⏎@data⏎"
CLEAN = {"x": [1.5, 2.5, 4], "y": [10, 20, 35]}
ROWS = "1.5,10⏎2.5,20⏎4,35⏎"
SPACED = ROWS.replace(",", " ")


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("x,y⏎" + ROWS, None),
        ("x,y\r\n1.5,10\r2.5,20\n4,35", None),
        ("x,y\r\r\n1.5,10\r\r\n2.5,20\r\r\n4,35\r\r\n", None),
        ("x;y⏎1,5;10⏎2,5;20⏎4;35", "decimal_comma"),
        ('x,y⏎"1,5",10⏎"2,5",20⏎4,35', "decimal_comma"),
        ("x\ty⏎1,5\t10⏎2,5\t20⏎4\t35", "decimal_comma"),
        ("x y⏎1,5 10⏎2,5 20⏎4 35", "decimal_comma"),
        ("x|y⏎1.5|10⏎2.5|20⏎4|35", None),
        ("sep=;⏎x;y⏎1.5;10⏎2.5;20⏎4;35", "declared_separator"),
        ("\ufeffsep=:⏎x:y⏎1.5:10⏎2.5:20⏎4:35", "declared_separator"),
        ("  x \t y⏎  1.5   10 ⏎2.5\t\t20⏎ 4 35", None),
        ("x\ty⏎1.5\t10⏎2.5\t\t20⏎4\t35", None),
        ('"x", "y" ⏎ 1.5 , "10"⏎2.5, 20⏎4, 35', None),
        ("x,y,⏎1.5,10,⏎2.5,20,⏎4,35,", "empty_columns"),
        ("x,y⏎1.5,10,⏎2.5,20,⏎4,35,", "empty_columns"),
        ("x,y,⏎" + ROWS, None),
        ("x,y⏎1.5,10,⏎2.5,20⏎4,35", None),
        (",,,⏎,x,,y⏎,1.5,,10⏎,2.5,,20⏎,,,⏎,4,,35⏎,,,⏎,,,", "empty_columns"),
        ("⏎⏎x,y⏎⏎1.5,10⏎  ⏎2.5,20⏎4,35⏎⏎⏎", None),
        ("Results⏎⏎x,y⏎" + ROWS, "titles"),
        ("Results, spring term⏎x,y⏎" + ROWS, "titles"),
        ("Results,⏎,⏎x,y⏎" + ROWS, "titles"),
        ("Results of 2024⏎x y⏎" + SPACED, "titles"),
        ("2024⏎x,y⏎" + ROWS, "titles"),
        ("Operator,Kim⏎Points,3⏎Gain,2.5⏎Rate,100⏎⏎x,y⏎" + ROWS, "titles"),
        ("3,2⏎x,y⏎" + ROWS, "titles"),
        ("# made by hand; 2024, twice⏎# 1,2⏎x,y⏎1.5,10⏎# 7,7⏎#8,8⏎2.5,20⏎4,35⏎# end", "comments"),
        ("x,y⏎# in cm, kg⏎" + ROWS, "comments"),
        ("# x,y⏎" + ROWS, None),
        ("#x,y⏎" + ROWS, None),
        ("# run 7⏎# x y⏎# -----⏎" + SPACED, "comments"),
        ("# x y⏎" + ROWS, None),
        ("% from MATLAB⏎% x y⏎   1.5000000e+00   1.0000000e+01⏎   2.5e+00   2e+01⏎ 4 35", "comments"),
        ("# Columns: x y⏎1.5 10 # first⏎2.5 20⏎4 35", None),
        ("x,y⏎cm,kg⏎" + ROWS, "units_row"),
        ("x,y⏎[furlong],(stone)⏎" + ROWS, "units_row"),
        ("x,y⏎,kg⏎" + ROWS, "units_row"),
        ("x,y⏎kEUR,thousands of people⏎" + ROWS, "units_row"),
        ("x,y⏎-,-⏎" + ROWS, "units_row"),
        ("x,y⏎백만원,톤⏎" + ROWS, "units_row"),
        ("x,y⏎1.5,10⏎2.5,20,Provisional⏎4,35", "long_rows"),
        ("x,y⏎1.5,10,see note 3⏎2.5,20⏎4,35", "long_rows"),
        ("x y⏎1.5 10⏎2.5 20⏎4 35 *", "long_rows"),
        ("x\u00a0y⏎1.5\u00a010⏎2.5 20⏎4 35", None),
        ("x,y⏎m/s,°C⏎Avg,Smp⏎" + ROWS, "units_row"),
        ("Inputs,Outputs⏎x,y⏎" + ROWS, "titles"),
        ("x,y⏎1.5,10⏎x,y⏎2.5,20⏎4,35", "repeated_header"),
        ("x,y⏎" + ROWS + "Total,65", "totals"),
        ("x,y⏎" + ROWS + "⏎Mean,21.7⏎SD,12.6", "totals"),
        ("x,y⏎" + ROWS + "⏎Source: a survey, 2024, p. 3⏎* estimated", "remarks"),
        ("x,y⏎" + ROWS + "Source:,a survey", "remarks"),
        ("x y⏎" + SPACED + "Written on 2024-01-02 by 3 people⏎(3 rows)", "remarks"),
        ("x,y⏎" + ROWS + "⏎a,b⏎7,8⏎9,10", "second_table"),
        ("| x | y |⏎|---|--:|⏎| 1.5 | 10 |⏎| 2.5 | 20 |⏎| 4 | 35 |", "empty_columns"),
        ("```csv⏎x,y⏎" + ROWS + "```", "comments"),
        ("x    y⏎---  ---⏎" + SPACED + "========", "remarks"),
        ("x,y⏎" + ROWS + "⏎" * 400 + "\x1a\0", None),
    ],
)
def test_reads_like_the_clean_file(text, note):
    table = read(text)
    assert cells(table) == CLEAN
    assert table.id == read("x,y⏎" + ROWS).id
    assert note in notes(table) if note else not table.notes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,2⏎3,4⏎5,6", {"c1": [1, 3, 5], "c2": [2, 4, 6]}),
        ("0,1⏎1,3⏎2,5", {"c1": [0, 1, 2], "c2": [1, 3, 5]}),
        ("1,5;2,5⏎2,5;4,5", {"c1": [1.5, 2.5], "c2": [2.5, 4.5]}),
        ("1,5 2,5⏎2,5 4,5", {"c1": [1.5, 2.5], "c2": [2.5, 4.5]}),
        ("1, 2⏎3, 4", {"c1": [1, 3], "c2": [2, 4]}),
        ("?,2⏎3,4⏎5,6", {"c1": [None, 3, 5], "c2": [2, 4, 6]}),
        ("#DIV/0!,2⏎3,4⏎#N/A,6", {"c1": [None, 3, None], "c2": [2, 4, 6]}),
        ("a,1⏎b,2⏎a,3", {"c1": ["a", "b", "a"], "c2": [1, 2, 3]}),
        ("a,NA⏎b,2⏎a,3", {"c1": ["a", "b", "a"], "c2": [None, 2, 3]}),
        ("p,x⏎e,x⏎p,y", {"c1": ["p", "e", "p"], "c2": ["x", "x", "y"]}),
        ("My two columns⏎1,2⏎3,4", {"c1": [1, 3], "c2": [2, 4]}),
        ("# rows: 2⏎# columns: 2⏎ 1 2⏎ 3 4", {"c1": [1, 3], "c2": [2, 4]}),
        (
            "0,1⏎0.1,0.9⏎0.2,0.8⏎0.3,0.7⏎0.4,0.6",
            {"c1": [0, 0.1, 0.2, 0.3, 0.4], "c2": [1, 0.9, 0.8, 0.7, 0.6]},
        ),
        (
            "low,big,more⏎low,small,2⏎high,big,4⏎high,small,more⏎low,big,2⏎high,big,4",
            {
                "c1": ["low", "low", "high", "high", "low", "high"],
                "c2": ["big", "small", "big", "small", "big", "big"],
                "c3": ["more", "2", "4", "more", "2", "4"],
            },
        ),
        ("2⏎1 2⏎3 4", {"c1": [1, 3], "c2": [2, 4]}),
        ("1990,2005⏎1991,2007⏎1985,2001", {"c1": [1990, 1991, 1985], "c2": [2005, 2007, 2001]}),
        ("Kim,1990,2005⏎Lee,1991,1980", {"c1": ["Kim", "Lee"], "c2": [1990, 1991], "c3": [2005, 1980]}),
        ("1,2,3,4,5⏎2,1,7,3,3", {f"c{i + 1}": [i + 1, v] for i, v in enumerate([2, 1, 7, 3, 3])}),
        ("1⏎2⏎3", {"c1": [1, 2, 3]}),
        ("7,8", {"c1": [7], "c2": [8]}),
        ('1 2\t"a  b"⏎3 4\t"c"', {"c1": [1, 3], "c2": [2, 4], "c3": ["a  b", "c"]}),
    ],
)
def test_a_file_without_a_header_keeps_its_first_row(text, expected):
    table = read(text)
    assert cells(table) == expected
    assert "no_header" in notes(table)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("Country,1990,1991⏎A,1.5,2⏎B,3,4", ["Country", "1990", "1991"], 2),
        ("2019,2020,2021⏎1,5,2⏎8,3,4", ["2019", "2020", "2021"], 2),
        ("x,2020⏎1,5⏎2,7", ["x", "2020"], 2),
        ("곳,2020.01,2020.02⏎가,1.5,2⏎나,3,4", ["곳", "2020.01", "2020.02"], 2),
        ("x;y;z⏎;;kg⏎1;2;3⏎4;5;6", ["x", "y", "z"], 2),
        ("@relation r⏎@attribute n real⏎@attribute k {a,b}⏎@data⏎1,a⏎2,b", ["n", "k"], 2),
        ("% c⏎@RELATION r⏎@ATTRIBUTE 'a b' NUMERIC⏎@ATTRIBUTE\tc\tREAL⏎⏎@DATA⏎1,?⏎% d⏎2,3", ["a b", "c"], 2),
        ("#  gas level⏎1 2 3⏎4 5 7", ["c1", "c2", "c3"], 2),
        ("% gas level⏎1.5  2  3⏎4  5  7", ["c1", "c2", "c3"], 2),
        ("k,x,y⏎,widgets,gizmos⏎a,1,2⏎b,3,5", ["k", "x", "y"], 2),
        ("k,x⏎-,widgets⏎a,1⏎b,3", ["k", "x"], 2),
        ("k,x,y⏎code,million USD,tonnes⏎a,1,2⏎b,3,5", ["k", "x", "y"], 2),
        ("k,x,y⏎a,1,2⏎b,absent,absent⏎c,3,5⏎d,4,6⏎e,5,8", ["k", "x", "y"], 5),
        ("Survey of the north, as revised⏎⏎4,773.39;1.5;7⏎13.92;1.75;8", ["c1", "c2", "c3"], 2),
        ("# a comment⏎x day⏎-6,41 25/01/2020⏎-2,12 06/02/2020", ["x", "day"], 2),
        ("region,2020⏎A,5⏎B,7⏎C,4", ["region", "2020"], 3),
        (
            '"Source","WDI",⏎⏎"Updated","2024-01-02",⏎⏎"Name","Code","1960","1961",⏎'
            '"A","a","","2",⏎"B","b","3","4",',
            ["Name", "Code", "1960", "1961"],
            2,
        ),
        ("400,402,404,fat⏎.3,.2,.4,12⏎.5,.1,.3,14", ["400", "402", "404", "fat"], 2),
        ("0,1,2⏎.3,.2,.4⏎.5,.1,.3", ["0", "1", "2"], 2),
        ("0,1⏎0.31,0.2⏎-1.5,0.1⏎0.7,2.2⏎0.2,-0.4", ["0", "1"], 4),
        ("0,1,2,3⏎71,15,40,22⏎18,93,55,12⏎64,20,81,37", ["0", "1", "2", "3"], 3),
        ('"","deck","sex"⏎"1","upper","m"⏎"2","lower","f"⏎"3","upper","f"', ["c1", "deck", "sex"], 3),
        (",ok,seen⏎0,True,False⏎1,False,False", ["c1", "ok", "seen"], 2),
        ("'age'\t'vote'⏎30\t1⏎40\t0", ["age", "vote"], 2),
        (",0,1⏎0,5,6⏎1,8,7", ["c1", "0", "1"], 2),
        ("place,1/22/20,1/23/20⏎A,1,2⏎B,3,4", ["place", "1/22/20", "1/23/20"], 2),
        ('"mpg" "wt"⏎"Car A" 21 2.6⏎"Car B" 22.8 2.3', ["c1", "mpg", "wt"], 2),
        ("a,b⏎1,2.5,3⏎2,4.5,5", ["c1", "a", "b"], 2),
        ("x,x,,x_2⏎1,2,3,4", ["x", "x_3", "c3", "x_2"], 1),
        ("c2,⏎1,2⏎3,4", None, 2),
        ("#,size,price⏎1,2,3", ["#", "size", "price"], 1),
        ("# of rooms,price⏎1,2", ["# of rooms", "price"], 1),
        ("% fat,age⏎1,2", ["% fat", "age"], 1),
        ("NA,K⏎1,2", ["NA", "K"], 1),
        ("time (s)  speed (m/s)⏎0 1.5⏎1 2.5", ["time (s)", "speed (m/s)"], 2),
        ("Body mass   Wing span⏎   10   1.5⏎   12   2.5", ["Body mass", "Wing span"], 2),
        ('"Body\nmass",span⏎1,2', ["Body mass", "span"], 1),
        (
            "지역,2020,,2021,⏎,남,여,남,여⏎가,1,2,3,4⏎나,5,7,6,8",
            ["지역", "2020 남", "2020 여", "2021 남", "2021 여"],
            2,
        ),
        ("name,value⏎a,oops⏎b,2⏎c,3⏎d,4", ["name", "value"], 4),
        ("name,value⏎a,1⏎b,oops⏎c,3⏎d,4", ["name", "value"], 4),
        ("x,y⏎1,oops⏎2,3⏎4,5⏎6,7", ["x", "y"], 4),
        ("Year,2020⏎Points,3⏎⏎name,value⏎a,1⏎b,2⏎c,3", ["name", "value"], 3),
        ("colour,n⏎#ff0000,1⏎#00ff00,2⏎#0000ff,3", ["colour", "n"], 3),
        ("height⏎1,5⏎2,5", ["height"], 2),
        ("size,colour⏎S,red⏎M,blue", ["size", "colour"], 2),
        ("pixels,mood⏎1 2 3 4,glad⏎5 6 7 8,sad", ["pixels", "mood"], 2),
        (
            "city       people  area⏎New York   8.3   784⏎Seoul      9.4   605⏎Los Angeles  3.8  1302",
            ["city", "people", "area"],
            3,
        ),
        ("<a href=x>%{y}</a>,=1+1⏎1,2", ["<a href=x>%{y}</a>", "=1+1"], 1),
    ],
)
def test_finds_the_names(text, names, rows):
    table = read(text)
    assert (list(table.columns), table.rows) == (names or ["c1", "c2"], rows)


@pytest.mark.parametrize(
    "text",
    [
        "Unit,Volts,Amps⏎X0,0,0⏎Step,0.001,0.001⏎X,drive,current,Comment⏎,1,12⏎,2,11⏎,3,10",
        "Unit,V,A⏎" + "".join(f"key{n},0,{n}⏎" for n in range(12)) + "X,drive,current⏎,1,12⏎,2,11⏎,3,10",
        "Unit,V,A⏎Offset,0,0⏎Gain,2,2⏎Sample,drive,current⏎a,1,12⏎b,2,11⏎c,3,10",
        "Unit,V,A⏎Offset,0,0⏎t,drive,current⏎0,1,12⏎1,2,11⏎2,3,10",
    ],
)
def test_an_instruments_settings_are_no_rows(text):
    table = read(text.replace(",", "\t"))
    assert (cells(table)["drive"], cells(table)["current"]) == ([1, 2, 3], [12, 11, 10])
    assert "titles" in notes(table)


@pytest.mark.parametrize("units", ["Hz,dB", "mM,AU", "m3 s-1,mg L-1"])
def test_units_are_no_names(units):
    assert cells(read(f"x,y⏎{units}⏎{ROWS}")) == CLEAN


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (ARFF + "1,'x y'⏎2,z⏎3,'z'⏎4,?", ["x y", "z", "z", None]),
        (ARFF + r"""1, 'x, y' ⏎2,'it\'s "so"'⏎3,"a,'b',c" """, ["x, y", 'it\'s "so"', "a,'b',c"]),
        (ARFF + "1,z⏎" * 2_000 + "2,'late, one'", ["z"] * 2_000 + ["late, one"]),
        ("'n';'k'⏎1;'O''Hara'⏎2;'a;b'", ["O'Hara", "a;b"]),
        ("n,k⏎1,'007⏎2,'a'⏎3,'b'", ["'007", "'a'", "'b'"]),
        ("n,k⏎1,a 'b' c⏎2,O'Hara⏎3,5'", ["a 'b' c", "O'Hara", "5'"]),
    ],
    ids=range(6),
)
def test_single_quotes_enclose_cells_where_a_file_uses_them_so(text, labels):
    assert cells(read(text))["k"] == labels


def test_an_early_row_of_words_is_no_second_header():
    table = read("t,x,y⏎1,1,2⏎2,2,3⏎error,timeout,retry⏎4,4,5⏎5,5,7⏎6,6,8⏎7,7,9")
    assert cells(table)["y"] == [2, 3, None, 5, 7, 8, 9]


def test_a_first_row_below_the_detection_limit_is_no_row_of_units():
    table = read("sample,lead,zinc⏎A,<LOD,<LOD⏎B,2,3⏎C,3,5⏎D,5,6⏎E,5,9")
    assert (table.rows, list(table.columns)) == (5, ["sample", "lead", "zinc"])


def test_a_word_after_a_usual_last_label_is_left_out():
    table = read("x,k⏎1,a⏎2,b⏎3,a,Provisional⏎4,b")
    assert cells(table) == {"x": [1, 2, 3, 4], "k": list("abab")}
    assert "line 4 (“Provisional”)" in notes(table)["long_rows"]


def test_quoted_cells_keep_separators_quotes_and_line_breaks():
    table = read('t,n⏎"a, b",1⏎"say ""hi""",2⏎"one⏎⏎# two",3⏎5" disk,4')
    assert cells(table) == {"t": ["a, b", 'say "hi"', "one\n\n# two", '5" disk'], "n": [1, 2, 3, 4]}


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("x,y⏎1,2⏎3,4,5⏎6,7⏎8,9", 3),
        ("x,y⏎1,2,3⏎4,5⏎6,7⏎8,9", 2),
        ("x,y,z⏎1,2,3⏎⏎4,5⏎6,7,8", 4),
        ("x,y⏎1,2⏎3,4⏎5", 4),
        ("1,2,3⏎4,5⏎6,7", 1),
        ("x y z⏎1 2 3⏎4 5 ⏎6 7 8", 3),
        ("x;y⏎1,5;2,5⏎1,5;2,5;3,5⏎2,5;4,5", 3),
        ("x,y⏎1,5,2,5⏎2,5,4,5", 1),
        ("x,y,z⏎1,2⏎3,4", 1),
        ("age,name⏎30,Kim⏎41,Smith, John⏎25,Lee", 3),
        ("x,y⏎1,2⏎3,4,5 kg⏎6,7", 3),
        ("Unit,V,A⏎X0,0,0⏎Step,1,1⏎X,u,i,flag⏎,1,12⏎,2,11⏎,3,10", 4),
        ("name,age⏎Kim,30⏎Smith, John,41⏎Lee,25", 3),
        ('t,n⏎"a⏎b",1⏎c,2,3⏎d,4⏎e,5', 4),
    ],
)
def test_ragged_rows_are_refused_by_line(text, line):
    error = refusal(text)
    assert (error.key, error.arguments["line"]) == ("reading.ragged", line)


def test_a_row_may_leave_off_a_last_remark():
    table = read("x,y,remark⏎1,2,odd⏎3,4⏎5,6,late⏎7,8⏎9,10")
    assert cells(table)["remark"] == ["odd", None, "late", None, None]
    assert "3, 5–6" in notes(table)["short_rows"]


def test_a_quote_that_swallows_rows_is_refused():
    error = refusal('x,t⏎1,a⏎2,"b⏎3,c⏎4,"d"⏎5,e')
    assert (error.key, error.arguments["line"]) == ("reading.unclosed_quote", 3)


@pytest.mark.parametrize("width", [3, 4])
def test_a_line_that_states_the_size_gives_no_names(width):
    text = f"3,{width},ash,elm⏎1.5,10,7,0⏎2.5,20,9,1⏎4,35,8,0"
    table = read(text)
    assert cells(table) == {"c1": [1.5, 2.5, 4], "c2": [10, 20, 35], "c3": [7, 9, 8], "c4": [0, 1, 0]}
    assert "ash" in read(text, header_row=1).columns
    assert "ash" in read(text + "⏎5,40,6,1").columns
    assert set(notes(table)) == {"no_header", "titles"}
    assert read(text, **vars(table.reading)).id == table.id


def test_overrides_settle_the_layout():
    assert cells(read("1,2⏎3,4", header_row=1)) == {"1": [3], "2": [4]}
    assert cells(read("2019,2020⏎3,4", header_row=0)) == {"c1": [2019, 3], "c2": [2020, 4]}
    assert cells(read("a,b⏎⏎x,y⏎1,2", header_row=3)) == {"x": [1], "y": [2]}
    assert cells(read("1,5⏎2,5", separator=";")) == {"c1": [1.5, 2.5]}
    assert cells(read("x~y⏎1~2", separator="~")) == {"x": [1], "y": [2]}
    assert cells(read("1,1⏎" * 3000 + "x,y⏎1,2", header_row=3001)) == {"x": [1], "y": [2]}
    assert refusal("x,y⏎1,2", header_row=7).loc == ("header_row",)


def test_the_reported_reading_repeats_the_result():
    text = "Title⏎⏎x;y;d⏎1,5;2;13.01.2024⏎2,5;4;14.01.2024"
    table = read(text)
    reading = table.reading
    assert (reading.separator, reading.decimal, reading.header_row, reading.date_order) == (
        ";",
        ",",
        3,
        "dmy",
    )
    assert read(text, **vars(reading)).id == table.id
