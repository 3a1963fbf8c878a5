from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pytest
import xlsxwriter
from matplotlib.dates import date2num
from numpy.testing import assert_allclose

import explorer
from explorer.cli import main
from explorer.constructions.towers import Towers
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.figures.ticks import written_ticks
from explorer.targets.notation import Notation
from explorer.targets.tables import ColumnChoice, guess, parse, to_data

DAYS = [datetime(1998, 11, 3) + timedelta(41 * k) for k in range(20)]
HOURS = [day + timedelta(minutes=97 * k) for k, day in enumerate(DAYS)]
MONTHS = [datetime(1949 + k // 12, k % 12 + 1, 1) for k in range(30)]
DOUBTFUL = "day,sold\n01/02/2024,5\n01/03/2024,7\n01/04/2024,6\n"


def series(cells, header="when", separator=","):
    rows = (f"{cell}{separator}{k * k % 7}.5\n" for k, cell in enumerate(cells))
    table = parse(f"{header}{separator}level\n" + "".join(rows))
    return to_data(table, guess(table))


@pytest.mark.parametrize(
    ("moments", "form"),
    [
        (DAYS, form)
        for form in ("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%y-%m-%d")
    ]
    + [
        (DAYS, form)
        for form in ("%d-%b-%y", "%d %B %Y", '"%b %d, %Y"', '"%A, %B %d, %Y"', "%d%b%Y", "%G-W%V-%u")
    ]
    + [
        (HOURS, form)
        for form in ("%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p", "%c", "%Y%m%dT%H:%M")
    ]
    + [
        (MONTHS, form)
        for form in ("%Y-%m", "%b-%y", "%B %Y", "%m/%Y", "%YM%m", "%Y %b", "%m/%d/%Y", "%d/%m/%Y")
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_dates_are_the_days_that_matplotlib_counts(moments, form):
    data = series(moment.strftime(form) for moment in moments)
    assert (data.variables, data.responses, data.notations) == (("when",), ("level",), (Notation("date"),))
    assert_allclose(data.points[:, 0], date2num(moments), rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("moments", "header", "form"),
    [
        (DAYS, "date", "%Y%m%d"),
        (MONTHS, "period", "%Y%m"),
        (MONTHS, "Year,Month", "%Y,%B"),
        (DAYS, "day,month,year", "%d,%m,%Y"),
        (HOURS, "year,month,day,hour,minute", "%Y,%m,%d,%H,%M"),
        (HOURS, "Date,Time", "%d/%m/%Y,%H:%M:%S"),
    ],
)
def test_dates_as_numbers_and_in_several_columns(moments, header, form):
    data = series((moment.strftime(form) for moment in moments), header)
    assert_allclose(data.points.T, [date2num(moments)], rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("header", "form"), [("q", "{0}Q{1}"), ("q", "Q{1} {0}"), ("year,quarter", "{0},Q{1}")]
)
def test_quarters(header, form):
    data = series((form.format(day.year, day.month // 3 + 1) for day in MONTHS[::3]), header)
    assert data.points[:, 0].tolist() == date2num(MONTHS[::3]).tolist()


def test_unix_times_zones_and_times_of_day():
    aware = [moment.replace(tzinfo=UTC) for moment in HOURS]
    assert_allclose(series((int(m.timestamp()) for m in aware), "timestamp").points[:, 0], date2num(HOURS))
    zoned = [m.astimezone(timezone(timedelta(hours=-5 + k % 2))).isoformat() for k, m in enumerate(aware)]
    assert_allclose(series(zoned).points[:, 0], date2num(HOURS) - 5 / 24, rtol=0, atol=1e-9)
    clock = series(["12:30 AM", "6:15 AM", "12:00 PM", "11:45 PM"])
    assert clock.points[:, 0].tolist() == [0.5, 6.25, 12, 23.75] and clock.domain == ((0, 24),)


def test_a_minute_of_readings_can_have_towers():
    data = series(f"2024-03-09 14:30:{second:02}" for second in range(60))
    assert data.notations[0].write(data.points[7, 0]) == "2024-03-09 14:30:07"
    network = Scene(data, data.domain, Model(Towers(200))).network
    assert_allclose(network(data.points), data.values, atol=0.5)


def test_dates_of_a_workbook_stay_text_in_the_table(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx", {"default_date_format": "d/m/yy h:mm"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["when", "level"])
        for k, moment in enumerate(HOURS, 1):
            sheet.write_row(k, 0, [moment, k / 3])
    assert explorer.read_table(path)["when"].dtype == object
    assert_allclose(explorer.read_data(path).points[:, 0], date2num(HOURS), rtol=0, atol=1e-8)


def test_day_and_month_either_way_round_must_be_chosen(tmp_path, capsys):
    (path := tmp_path / "t.csv").write_text(DOUBTFUL)
    with pytest.raises(InputError, match=r"Line 2: “01/02/2024”.*day-first or month-first"):
        explorer.read_data(path)
    for order, last in (("day-first", date(2024, 4, 1)), ("month-first", date(2024, 1, 4))):
        assert explorer.read_data(path, dates=order).points[-1, 0] == date2num(last)
    build = ["build", "towers", "--data", str(path), "-o", str(saved := tmp_path / "t.nnx")]
    assert main(build) == 2 and "--dates day-first" in capsys.readouterr().err
    assert main([*build, "--dates", "day-first", "--domain", "2024-01-01:2024-05-01"]) == 0
    assert "day -> sold: 3 rows" in capsys.readouterr().out
    assert explorer.load(saved).scene.domain == (tuple(date2num([date(2024, 1, 1), date(2024, 5, 1)])),)


def test_one_late_day_among_thousands_settles_the_order():
    cells = ["01/02/2024"] * 3000
    cells[1234] = "01/13/2024"
    assert series(cells).points[0, 0] == date2num(date(2024, 1, 2))


@pytest.mark.parametrize("bad", ["2021-02-30", "soon", "10:30"])
def test_a_bad_date_is_refused_with_its_line_and_a_gap_is_left_out(bad):
    cells = [f"{day:%Y-%m-%d}" for day in DAYS]
    assert series([*cells[:5], "", *cells[5:]]).left_out == 1
    with pytest.raises(InputError, match=f"Line 7: “{bad}”"):
        series([*cells[:5], bad, *cells[5:]])


def test_a_dated_first_row_is_never_the_header():
    rest = "2024-02-20,2.5\n2024-03-25,3.5\n2024-04-03,4\n"
    assert parse("Date,Level\n2024-01-15,\n" + rest).rows == 4
    with pytest.raises(InputError, match="Line 2: “about 1”"):
        parse("Date,Level\n2024-01-15,about 1\n" + rest)
    assert series([45306, 45342], "Date").points[0, 0] == date2num(date(2024, 1, 15))


def test_the_row_number():
    table = parse("sunspots\n5\n11\nNA\n23\n")
    assert guess(table) == ColumnChoice(("row number",), ("sunspots",))
    assert to_data(table, guess(table)).points[:, 0].tolist() == [1, 2, 4]


@pytest.mark.parametrize(
    ("start", "stop", "labels"),
    [
        ("1948-06-01", "1961-06-01", "1950|1955|1960"),
        ("2019-12-04", "2020-12-20", "2020|Apr|Jul|Oct"),
        ("2020-02-10", "2020-05-20", "Mar 2020|Apr|May"),
        ("2020-02-27", "2020-03-20", "1 Mar 2020|5 Mar|10 Mar|15 Mar|20 Mar"),
        ("2020-02-28 20:00", "2020-02-29 07:00", "21:00|29 Feb|03:00|06:00"),
        ("2020-02-28 10:05", "2020-02-28 10:50", "28 Feb 10:10|10:20|10:30|10:40|10:50"),
    ],
)
def test_ticks_fall_on_round_dates(start, stop, labels):
    notation = Notation("date")
    assert (
        "|".join(text for _, text in written_ticks(notation.read(start), notation.read(stop), 5, notation))
        == labels
    )


def test_ticks_at_any_zoom():
    random = np.random.default_rng(0)
    for kind in ("date", "time", "year"):
        for low, width in 10 ** random.uniform([0, -8], [8, 9], (200, 2)):
            values = [value for value, _ in written_ticks(low, low + width, 6, Notation(kind))]
            assert len(values) <= 6 and all(low - 1e-6 * width <= v <= low + 1.000001 * width for v in values)


def test_exports_show_dates(tmp_path):
    data = series(f"{day:%Y-%m}" for day in MONTHS)
    network = explorer.Network.from_layers([([[0.0]], [1.0], "identity")])
    explorer.export_figure(network, tmp_path / "t.csv", target=data)
    assert explorer.read_data(tmp_path / "t.csv", "when", "target").points.tolist() == data.points.tolist()
