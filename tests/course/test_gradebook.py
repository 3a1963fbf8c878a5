"""Gradebooks as Moodle and Canvas write them, and as a spreadsheet saves them again."""

import csv
import io

import pytest

from explorer.course.gradebook import read_gradebook
from explorer.errors import InputError

ENGLISH = (
    "Identifier|Full name|ID number|Status|Marker|Grade|Maximum Grade|Grade can be changed|"
    "Last modified (submission)|Online text|Last modified (grade)|Feedback comments"
)
GERMAN = (
    "ID|Vollständiger Name|ID-Nummer|Status|Bewerter/in|Bewertung|Bestwertung|Bewertung kann geändert werden|"
    "Zuletzt geändert (Abgabe)|Texteingabe online|Zuletzt geändert (Bewertung)|Feedback als Kommentar"
)


def moodle(headings=ENGLISH, maximum="100.00"):
    rest = ["Yes", "Monday, 4 January 2027, 9:00 AM", 'one; "two"\r\nthree', "-", ""]
    students = [
        [f"Participant {k}", f"Student Zoë {k}", f"00{k}", "Submitted", "", "", maximum] for k in (1, 2)
    ]
    return [headings.split("|"), *(each + rest for each in students)]


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content):
        (path := tmp_path / "sheet.csv").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return read_gradebook(path)

    return read


@pytest.mark.parametrize("headings", [ENGLISH, GERMAN])
@pytest.mark.parametrize(
    ("encoding", "separator", "end", "maximum", "grade"),
    [
        ("utf-8-sig", ",", "\n", "100.00", "7.50"),
        ("utf-8", ",", "\r", "100,00", "7,50"),
        ("cp1252", ";", "\r\n", "100", "7.50"),
        ("utf-16", "\t", "\r\n", "100,00", "7,50"),
    ],
)
def test_two_cells_change_and_no_other_byte(read, headings, encoding, separator, end, maximum, grade):
    rows, dialect = [*moodle(headings, maximum), [""] * 12], {"delimiter": separator, "lineterminator": end}
    book = read(as_csv(rows, **dialect).encode(encoding))
    column = book.find_column(None)
    assert column.maximum == 100 and [each.id for each in column.entries] == ["1", "2"]
    assert column.entries[0].name == "Student Zoë 1"
    rows[2][5], rows[2][11] = grade, 'Goal "met", ± 1; good'
    assert book.fill(column, {column.entries[1]: (7.5, rows[2][11])}) == as_csv(rows, **dialect).encode(
        encoding
    )


def test_needless_quotes_stay_and_feedback_is_no_formula_or_markup(read):
    text = as_csv(moodle(), quoting=csv.QUOTE_ALL).rstrip()
    book = read(text.encode("cp1252"))
    (column,) = book.columns
    expected = text.removesuffix('""') + "'=1&lt;&#949;"
    assert book.fill(column, {column.entries[1]: (None, "=1<ε")}) == expected.encode("cp1252")


@pytest.mark.parametrize("headings", [ENGLISH, GERMAN])
def test_a_worksheet_without_comments_gets_only_grades(read, headings):
    (column,) = read(as_csv(row[:-1] for row in moodle(headings))).columns
    assert [each.feedback for each in column.entries] == [None, None]


def test_canvas_with_a_posting_row_split_names_and_decimal_commas(read):
    text = (
        "LastName;FirstName;ID;SIS User ID;Notes (old);Sheet 1, a (71);Sheet (2) (72);Current Score (2027)\n"
        ";;;;;Manual Posting;;\n    Points Possible;;;;;10,00;5;(read only)\nOne;Student;11;12;;;4,5;90\n"
    )
    book = read(text)
    assert [(each.title, each.maximum) for each in book.columns] == [
        ("Sheet 1, a (71)", 10),
        ("Sheet (2) (72)", 5),
    ]
    column = book.find_column("72")
    assert column is book.find_column("sheet (2)") and column.entries[0].id == "11"
    assert book.fill(column, {column.entries[0]: (2.25, "lost")}).decode() == text.replace("4,5", "2,25")
    with pytest.raises(InputError, match="no assignment “Sheet”"):
        book.find_column("Sheet")


def test_a_sorted_canvas_gradebook_with_an_assignment_worth_nothing(read):
    book = read("Student,ID,Survey (1),Sheet (2)\nStudent,11,,\nPoints Possible,,0,5\n")
    assert [each.id for each in book.find_column("Sheet").entries] == ["11"]
    with pytest.raises(InputError, match="has 2 assignments"):
        book.find_column(None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\3\4", "not a CSV"),
        ("", "neither"),
        ("name,mark\nStudent,3\n", "neither"),
        (as_csv(moodle(ENGLISH.replace("Maximum Grade", "Scale"), "Fail\nPass")), "not a scale"),
        (as_csv(moodle())[:-20], "line 4 is not closed"),
        (as_csv(moodle()) + "Participant 3,Student,3,Submitted", "“Participant 3” has too few"),
    ],
)
def test_refusals_name_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)
