import csv
import io
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import explorer
from explorer.errors import InputError
from explorer.targets.tables import ColumnChoice, grid, guess, parse, read, to_data
from explorer.targets.tables.table import MOST_BYTES

CLEAN = "depth,Größe,kind\n-1.5,1200.5,Öl\n2.25,NA,gas\n3,980,Öl\n4,7.125,gas\n"
RIGHT = {
    "depth": [-1.5, 2.25, 3, 4],
    "Größe": [1200.5, np.nan, 980, 7.125],
    "kind": ["Öl", "gas", "Öl", "gas"],
}
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": "  " + CLEAN.replace(",", " \t ").replace("\n", " \n  "),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas and spaces": GERMAN.replace(";", " "),
    "thousands points": GERMAN.replace("1200", "1.200"),
    "thousands commas": CLEAN.replace("1200.5", '"1,200.5"'),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2).replace("\n3", "\r3"),
    "no last line end": CLEAN.strip(),
    "title": "Survey of 2024, part 2\n\n" + CLEAN,
    "padded title": "Survey,,\n,,\n" + CLEAN,
    "comments": "# 1,2,3\n" * 400 + CLEAN.replace("\n3", '\n# an odd " 1,2,3\n3'),
    "commented header": "# " + CLEAN,
    "units": CLEAN.replace("kind\n", "kind\n(m),kg,\n"),
    "a currency as the unit": CLEAN.replace("kind\n", "kind\n-,$,\n"),
    "one word": CLEAN.replace("kind\n", "kind\nn.d.,n.d.,n.d.\n"),
    "no units": CLEAN.replace("kind\n", "kind\n-,-,-\n"),
    "empty rows": CLEAN.replace("\n3", "\n\n,,\n3") + ",,\n\n",
    "a line of spaces": CLEAN.replace("\n3", "\n  \n3"),
    "empty cell": CLEAN.replace("NA", ""),
    "quoted": "".join(", ".join(f'"{c}"' for c in line.split(",")) + "\n" for line in CLEAN.splitlines()),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "hint": "sep=;\n" + GERMAN,
    "total": CLEAN + "Total,2187.625,\n",
    "footer": CLEAN + "\nSource: our own survey\n",
    "real minus": CLEAN.replace("-", "−"),
}


def check(table):
    assert list(table) == list(RIGHT)
    for name, column in RIGHT.items():
        assert_array_equal(table[name], column)


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_table_reads_as_the_clean_one(name):
    for end in ("\n", "\r\n", "\r"):
        check(parse(SAVED[name].replace("\n", end)))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(GERMAN, e) for e in ("utf-8", "utf-8-sig", "utf-16", "cp1252")] + [(SAVED["real minus"], "utf-8")],
)
def test_encodings(tmp_path, text, encoding):
    (path := tmp_path / "t.csv").write_bytes(text.encode(encoding))
    check(read(path))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("x,y\n", "No row of plain numbers"),
        ("x,y\n1,2\n3,4,5\n6,7\n8,9\n", "Line 3 has 3 cells"),
        ("x,y\n1,2,3\n4,5\n6,7\n8,9\n", "Line 2 has 3 cells"),
        ("x y z\n1 2 3\n4 5 6\n7   9\n", "Line 4 has 2 cells"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "below line 1 have 4 cells"),
        ("x\n1,5\n2,5\n", "Decimal commas"),
        ("x,y\n1,2\n\n# note\n3,4o\n5,6\n", "Line 5: “4o” in column “y”"),
        ("1.5kg,2\n3,4\n5,6\n7,8\n", "Line 1: “1.5kg”"),
        ("x;y\n1.234;1\n2.500;2\n", "Line 2: “1.234” .* may mean 1234"),
        ("x\ty\n1,234\t1\n2,500\t2\n", "Line 2: “1,234” .* may mean 1234"),
        ("x;y\n1,5;1\n2,5;2\n3.5;3\n", "Line 4: “3.5”"),
        ('x,k\n1,a\n2,"b\n3,c\n4,d\n', "Line 3 has a quotation mark"),
        ('x,k\n1,a\n2,b\n"3,"c"\n', "Line 4 has a quotation mark"),
        ('x,k\n1,a\n2,b\n3,"c', "Line 4 has a quotation mark"),
        ("x,y\n" + "1.5,2\n" * 400 + "1.5,1_0\n", "Line 402: “1_0”"),
        ('k,x\n"a\nb",1\nc,2\nd,3\ne,?4\n', "Line 6: “\\?4”"),
        ("x,y\n" + "1.5,2\n" * 2000 + "1.5,two\n", "Line 2,002: “two”"),
        ("x\0,\0y\0\n\0", "not text"),
        ("1," * 2500 + "1\n", "2,000 columns"),
    ],
    ids=lambda value: value[:25],
)
def test_a_doubtful_table_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


@pytest.mark.parametrize(
    ("separator", "cells", "numbers"),
    [
        (",", ["$5", '"$1,200"', "-$8"], [5, 1200, -8]),
        (",", ["$5.50", "($6.25)", "NA"], [5.5, -6.25, np.nan]),
        (",", ['"1,200 €"', "950 €", '"2,000 €"'], [1200, 950, 2000]),
        (";", ["1.200,50\u00a0€", "980,00\u00a0€", "-3,00\u00a0€"], [1200.5, 980, -3]),
        (";", ["1,799 €", "1,849 €", "1,909 €"], [1.799, 1.849, 1.909]),
        ("\t", ["12%", "7.5%", "-1%"], [12, 7.5, -1]),
        (",", ["12 kg", "7.5 kg", "1 kg"], [12, 7.5, 1]),
    ],
)
@pytest.mark.parametrize("firsts", [("1.5", "2", "4"), ("2024-01-01", "2024-01-02", "2024-01-03")])
def test_amounts_of_one_unit_are_numbers(separator, cells, numbers, firsts):
    firsts = [first.replace(".", ",") if separator == ";" else first for first in firsts]
    table = parse("\n".join(map(separator.join, [("x", "price"), *zip(firsts, cells, strict=True)])))
    assert_array_equal(table["price"], numbers)
    assert guess(table) == ColumnChoice(("x",), ("price",))


@pytest.mark.parametrize(
    "cells", [("1 kg", "500 g"), ("5%", "$5"), ("3D", "2D"), ('"1,200 €"', '"1,799 €"'), ("5 m", "5 mm")]
)
def test_doubtful_amounts_stay_text(cells):
    table = parse("x,y,z\n1,2,{}\n3,4,{}\n".format(*cells))
    assert table["z"].tolist() == [cell.strip('"') for cell in cells]


def test_python_gets_amounts_as_text_in_a_table_and_as_numbers_in_data(tmp_path):
    (path := tmp_path / "prices.csv").write_text("x,price\n0.5,$5\n1.5,$6\n")
    assert explorer.read_table(path)["price"].tolist() == ["$5", "$6"]
    assert explorer.read_data(path).values.tolist() == [[5], [6]]


def test_json_is_named():
    with pytest.raises(InputError, match="JSON"):
        parse('[\n  {\n    "x": 1,\n    "y": 2\n  }\n]')


def test_a_column_of_mixed_amounts_is_refused_only_when_chosen():
    table = parse("x,y,price\n0.5,2,$5\n1.5,4,£6\n2.5,3,$8\n")
    assert "Line 2: “$5”" in table.notes[0]
    assert to_data(table, ColumnChoice(("x",), ("y",))).values.tolist() == [[2], [4], [3]]
    with pytest.raises(InputError, match="Line 2"):
        to_data(table, guess(table))


def test_names():
    assert list(parse("a,a,,b\n1,2,3,4\n")) == ["a", "a (2)", "column 3", "b"]
    assert list(parse('"x" "y"\n"1" 5 6\n"2" 7 8\n')) == ["column 1", "x", "y"]
    assert list(parse("time (s)   height (m)\n1  2\n3  4\n")) == ["time (s)", "height (m)"]
    assert list(parse('"x\n(m)",y\n1,2\n3,4\n')) == ["x (m)", "y"]
    bare = parse("1,2\n3,4\n")
    assert bare["column 1"].tolist() == [1, 3] and "No header" in bare.notes[0]


def test_prose_above_columns_of_white_space():
    prose = "Report\nData:  1 Response (y)\n  3 Observations\n  b1 =  10  13  1.2E+03\nFreedom:  30\n\n"
    table = parse(prose + "Data:  y    x\n   8.5E0   -3.25E0\n   9.5E0   -2.5E0\n   7E0   1E0\n")
    data = to_data(table, guess(table))
    assert (data.points.T.tolist(), data.values.T.tolist()) == ([[-3.25, -2.5, 1]], [[8.5, 9.5, 7]])


@pytest.mark.parametrize(
    ("text", "inputs", "output", "kind"),
    [
        ('"","t","a"\n"1",2.4,0\n"2",2.4,-1.3\n"3",3,2\n', "t", "a", "regression"),
        ("rownames,e,w\n1,3.6,79\n2,1.8,54\n3,3.3,74\n", "e", "w", "regression"),
        ("n,square\n1,1\n2,4\n3,9\n", "n", "square", "regression"),
        (
            "year,month,date,mean,sd\n58,11,58.8,3,1\n58,12,58.9,5,2\n59,1,59,4,1\n",
            "date",
            "mean",
            "regression",
        ),
        ("z,x,y\n1.5,2,3\n4,5,7\n", "x y", "z", "regression"),
        ("a,b,c\n0.5,2,0\n0.7,3,1\n0.1,4,1\n", "a b", "c", "classes"),
        ("species,a,b,c,sex\nA,1.5,2,3,m\nB,2,3,4,f\nA,3,4,5,m\n", "a b", "species", "classes"),
    ],
)
def test_the_first_guess(text, inputs, output, kind):
    assert guess(parse(text)) == ColumnChoice(tuple(inputs.split()), (output,), kind)


def test_classes_and_rows_left_out():
    table = parse("x,k\n1,b\n2,a\nNA,NA\n\n4,c\n5,\n")
    data = to_data(table, guess(table), "t")
    assert data.classes == ("a", "b", "c") and data.values.tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 1]]
    assert data.text == "t (3 rows, 2 left out)"
    two = to_data(parse("x,k\n1,-1\n2,1\n"), ColumnChoice(("x",), ("k",), "classes"))
    assert two.classes == ("-1", "1") and two.values.tolist() == [[0], [1]]


@pytest.mark.parametrize("ticks", [False, True])
def test_a_matrix_of_heights(ticks):
    x, y = (np.arange(6) * 10 + 5, np.arange(5) / 2) if ticks else (np.arange(6), np.arange(5))
    rows = [[b] * ticks + [a / x.max() + b + 0.5 for a in x] for b in y]
    table = parse("\n".join(",".join(map(str, row)) for row in [["", *x]] * ticks + rows))
    data = to_data(table, guess(table))
    assert len(data.points) == 30
    assert_array_equal(data.values[:, 0], data.points[:, 0] / x.max() + data.points[:, 1] + 0.5)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        (ColumnChoice(("nope",), ("depth",)), "no column"),
        (ColumnChoice(("depth",), ("kind",)), "holds text"),
        (ColumnChoice(("depth",), ("depth",)), "twice"),
        (ColumnChoice((), ("depth",)), "at least one input"),
    ],
)
def test_bad_choices(choice, message):
    with pytest.raises(InputError, match=message):
        to_data(parse(CLEAN), choice)


def test_a_workbook(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx", {"strings_to_numbers": True}) as book:
        book.add_worksheet("About").write(0, 0, "See the next sheet")
        sheet = book.add_worksheet("Rows")
        sheet.write(0, 1, "A title")
        for place, line in enumerate(CLEAN.splitlines(), 2):
            sheet.write_row(place, 1, line.split(","))
    check(table := read(path))
    assert "“Rows”" in table.notes[0]


def test_limits_and_broken_files(tmp_path):
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(2 * MOST_BYTES)
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 2)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.infolist()[0].file_size = 2 * MOST_BYTES
    (tmp_path / "cut.xlsx").write_bytes((tmp_path / "far.xlsx").read_bytes()[:900])
    whole = (tmp_path / "far.xlsx").read_bytes()
    (tmp_path / "astray.xlsx").write_bytes(whole[:-6] + b"\xff\xff\xff\x7f" + whole[-2:])
    causes = {
        "astray.xlsx": "not a readable xlsx",
        "large.csv": "has 400 MB",
        "far.xlsx": "1,048,576 rows and 16,384 columns",
        "packed.xlsx": "unpacks to 400 MB",
        "cut.xlsx": "not a readable xlsx",
        "absent.csv": "Cannot open",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read(tmp_path / name)


@pytest.mark.parametrize("separator", [",", "   "])
def test_a_table_of_many_blocks(separator):
    rows, text = np.random.default_rng(0).normal(size=(30_000, 2)), io.StringIO()
    rows[20_000] = np.nan
    np.savetxt(text, rows, "%25.17g", separator, header=f"x{separator}y")
    table = parse(text.getvalue())
    assert_array_equal(np.column_stack([table["x"], table["y"]]), rows)


NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
WORDS = st.sampled_from(["oil", "a, b", "c; d", 'say "e"', "f\ng", "1 2 3 go"])


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(NUMBERS, WORDS, NUMBERS), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_comes_back(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("x", "word", "y"), *rows])
    assert list(zip(*parse(text.getvalue()).values(), strict=True)) == rows


@pytest.mark.parametrize("block", [1, 20])
def test_the_size_of_the_blocks_changes_nothing(monkeypatch, block):
    monkeypatch.setattr(grid, "BLOCK", block)
    for text in SAVED.values():
        check(parse(text))
    text = 'x,k\n1,"a\n2,b\n\n3,c"\n4,d\n5,d\n'
    assert parse(text)["k"].tolist() == ["a\n2,b\n\n3,c", "d", "d"]
    with pytest.raises(InputError, match="Line 8: “6o”"):
        parse(text + "6o,d\n")


SPELLED = st.from_regex(r"[-+]?([0-9]{1,17}\.?[0-9]{0,17}|\.[0-9]{1,15})([eE]-?[0-9]{1,2})?", fullmatch=True)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(SPELLED | NUMBERS.map(repr), min_size=1, max_size=20), st.sampled_from(".,"))
def test_numbers_round_as_python_rounds_them(cells, mark):
    text = "x;y\n" + "".join(f"{cell};0.5\n" for cell in cells)
    assert parse(text.replace(".", mark))["x"].tolist() == list(map(float, cells))


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from([*'12.,;\t "\n\r#-xé', "NA", "1,2\n", "1.234", "3 4\n"]), max_size=20))
def test_any_text_gives_data_or_a_message(pieces):
    try:
        table = parse("".join(pieces))
        assert len(to_data(table, guess(table)).points)
    except InputError as error:
        assert str(error).endswith(".")


def test_the_libraries_load_on_first_use():
    code = "import sys, explorer.targets.tables; sys.exit('python_calamine' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
