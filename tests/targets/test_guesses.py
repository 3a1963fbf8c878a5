"""Made-up rows in the shapes of well-known teaching tables; and categories, dialects and pictures."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import explorer
from explorer.cli import main
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.targets.tables import ColumnChoice, guess, parse, to_data

ROWS = 120


def made(columns, header=True):
    """A column is `name=kind`. Only the kinds “sign” and “fate” go with a hidden class."""
    random = np.random.default_rng(0)
    hidden = random.integers(0, 2, ROWS)

    def cells(kind):
        match kind.split(":"):
            case ["real"]:
                return random.normal(50, 10, ROWS).round(2)
            case ["sign"]:
                return (random.normal(size=ROWS) + 3 * hidden).round(2)
            case ["fate", words]:
                return np.array(words.split("/"))[hidden]
            case ["int", low, high]:
                return random.integers(int(low), int(high) + 1, ROWS)
            case ["row"]:
                return np.arange(1, ROWS + 1)
            case ["name"]:
                return [f'"Smith, Mr {k}"' for k in range(ROWS)]
            case ["date"]:
                return np.datetime64("2020-01-01") + np.arange(ROWS)
        return random.choice(kind.split("/"), ROWS)

    names, kinds = zip(*(column.rpartition("=")[::2] for column in columns.split()), strict=True)
    rows = [names] * header + list(zip(*map(cells, kinds), strict=True))
    return parse("\n".join(",".join(map(str, row)) for row in rows))


TITANIC = (
    "PassengerId=row Survived=0/1 Pclass=1/2/3 Name=name Sex=male/female Age=real SibSp=int:0:5 "
    "Ticket=int:1000:99999 Fare=real Embarked=S/C/Q"
)
TABLES = {
    "iris": (
        "Id=row SepalLength=sign SepalWidth=sign PetalLength=sign Species=fate:a/b",
        "SepalLength,SepalWidth -> Species, classes",
    ),
    "iris, bare": ("sign sign sign sign fate:a/b", "1,2 -> 5, classes"),
    "titanic": (TITANIC, "Age,Fare -> Survived, classes"),
    "abalone": ("M/F/I real real real real int:1:29", "2,3 -> 6, regression"),
    "cancer": ("int:100000:1400000 int:1:10 int:1:10 int:1:10 2/4", "2,3 -> 5, classes"),
    "diagnostic cancer": ("int:8000:90000000 fate:M/B sign sign sign sign sign", "3,4 -> 2, classes"),
    "wine": ("fate:1/2 sign sign sign sign int:278:1680", "2,3 -> 1, classes"),
    "cars": (
        "mpg=real cylinders=4/6/8 displacement=real weight=real origin=usa/japan/europe name=name",
        "displacement,weight -> mpg, regression",
    ),
    "cars, bare": ("real 4/6/8 real real real 1/2/3 name", "3,4 -> 1, regression"),
    "tips": (
        "total_bill=real tip=real sex=Male/Female smoker=Yes/No day=Sun/Sat/Fri size=int:1:6",
        "total_bill,size -> tip, regression",
    ),
    "boston": ("crim=real zn=real chas=0/1 lstat=real medv=real", "crim,zn -> medv, regression"),
    "diabetes": ("AGE=int:19:79 SEX=1/2 BMI=real BP=real Y=int:25:346", "AGE,BMI -> Y, regression"),
    "stocks": (
        "Date=date Open=real High=real Low=real Close=real Volume=int:1000:9999",
        "Date -> Close, regression",
    ),
    "churn": (
        "customerID=name gender=F/M tenure=int:0:72 Charges=real Churn=Yes/No Plan=a/b/c",
        "tenure,Charges -> Churn, classes",
    ),
    "adverts": (
        "User_ID=int:1000:9999 Gender=F/M Age=int:18:60 Salary=real Purchased=0/1",
        "Age,Salary -> Purchased, classes",
    ),
    "mushroom": ("class=e/p shape=x/b/f odor=a/n/p", "shape,odor -> class, classes"),
    "mushroom, bare": ("fate:e/p x/b fate:a/n fate:k/w fate:s/t u/g/m", "2,3,4,5,6 -> 1, classes"),
    "tennis": ("outlook=sun/rain/cloud windy=TRUE/FALSE play=yes/no", "outlook,windy -> play, classes"),
    "a site is no output": ("dose=sign effect=sign site=a/b/c", "dose -> effect, regression"),
}


def told(choice):
    return f"{','.join(choice.inputs)} -> {','.join(choice.outputs)}, {choice.kind}".replace("column ", "")


@pytest.mark.parametrize("name", TABLES)
def test_the_guess_is_what_a_person_would_choose(name):
    columns, right = TABLES[name]
    table = made(columns, header="=" in columns)
    assert told(guess(table)) == right
    assert len(to_data(table, guess(table)).points) == ROWS


def test_the_guess_is_made_again_around_what_is_chosen():
    table = made(TITANIC)
    assert told(guess(table, outputs=("Fare",))) == "Pclass,Age -> Fare, regression"
    assert told(guess(table, outputs=("Sex",))) == "Age,Fare -> Sex, classes"
    assert told(guess(table, inputs=("Sex", "Survived"))) == "Sex,Survived -> Fare, regression"
    assert told(guess(table, inputs=("Sex",))) == "Sex -> Survived, classes"


def test_categories_keep_their_labels_in_a_saved_document(tmp_path, capsys):
    rows = "True,left,N,Mar,1\nFALSE,right,E,Jan,0\nTRUE,left,S,Dec,1\nFalse,,N,Jan,0\n"
    (path := tmp_path / "t.csv").write_text("A title\n\nwet,side,shelf,month,grew\n" + rows)
    chosen = ["--inputs", "wet,side,shelf,month,0", "--epochs", "1", "-o", str(tmp_path / "t.nnx")]
    main(["train", "--data", str(path), *chosen])
    printed = capsys.readouterr().out
    assert "Skipped line 1" in printed and "wet, side, shelf, month, row number -> grew: 3 rows" in printed
    data = explorer.load(tmp_path / "t.nnx").scene.target
    assert data.variables[:5] == ("wet", "side", "shelf: E", "shelf: N", "shelf: S") and data.classes == (
        "0",
        "1",
    )
    assert data.points.tolist() == [[1, 0, 0, 1, 0, 3, 1], [0, 1, 1, 0, 0, 1, 2], [1, 0, 0, 0, 1, 12, 3]]
    assert (data.notations[1].write(1), data.notations[5].write(3)) == ("right", "Mar")


@pytest.mark.parametrize(
    "text",
    [
        "| x | y |\n|---|---|\n| 1 | 2.5 |\n| 2 | 3.5 |\n",
        "# Results of 2024\n\nx | **y**\n:-: | --:\n1 | 2.5\n2 | `3.5`\n\nThat is 2 rows.\n",
        "+---+-----+\n| x | y   |\n+---+-----+\n| 1 | 2.5 |\n| 2 | 3.5 |\n+---+-----+\n",
        "% notes\n@RELATION r\n@ATTRIBUTE 'x' REAL\n@attribute y numeric\n\n@DATA\n1, 2.5\n%\n2,'3.5'\n",
    ],
)
def test_markdown_and_arff_keep_their_names(text):
    for end in ("\n", "\r\n", "\r"):
        table = parse(text.replace("\n", end))
        assert {name: column.tolist() for name, column in table.items()} == {"x": [1, 2], "y": [2.5, 3.5]}


@pytest.mark.parametrize("between", [" ", "\n"])
def test_fann(between):
    rows = "".join(f"{a} {b}{between}{a ^ b} {a & b}\n" for a in (0, 1) for b in (0, 1))
    table = parse("4 2 2\n" + rows)
    assert to_data(table, guess(table)).values.tolist() == [[0, 0], [1, 0], [1, 0], [0, 1]]
    with pytest.raises(InputError, match="promises 5 rows in FANN's format, but 4"):
        parse("5 2 2\n" + rows)
    assert parse("4 2 1\n5 2 3\n6 1 1\n").rows == 3


@pytest.mark.parametrize(
    "top", ["site,1990,2000,2015", "Source,Census\n\nsite,1990,2000,2015", ",1990,2000,2015"]
)
def test_a_header_of_years(top):
    table = parse(top + "\nnorth,11,14,19\nsouth,3,8,6\neast,1,2,3\n")
    assert list(table)[1:] == ["1990", "2000", "2015"] and table["2000"].tolist() == [14, 8, 2]
    assert parse("Ann,1950,2001\nBo,1931,1999\nCy,1960,2020\n").rows == 3


def test_a_saved_document_keeps_its_dates_and_labels():
    data = explorer.load(Path(__file__).parents[1] / "document/saved/dates-and-labels.nnx").scene.target
    first = [notation.write(x) for notation, x in zip(data.notations, data.points[0], strict=True)]
    assert (first, data.responses) == (["2021-01-04", "south"], ("sold",))


def test_a_title_above_a_table_of_words():
    table = parse("Weather,,\nsky,windy,play\nsun,TRUE,no\nrain,FALSE,yes\nsun,FALSE,yes\n")
    assert (list(table), table.rows) == (["sky", "windy", "play"], 3)


def test_free_text_is_no_input():
    with pytest.raises(InputError, match="120 different texts"):
        to_data(made(TITANIC), ColumnChoice(("Name",), ("Fare",)))


@pytest.mark.parametrize("mode", ["L", "RGB", "P", "LA", "I;16"])
def test_towers_rebuild_a_picture_the_right_way_up(mode, tmp_path):
    greys = np.random.default_rng(0).integers(0, 256, (6, 6), np.uint8)
    picture = (
        Image.fromarray(greys.astype(np.uint16) * 257)
        if mode == "I;16"
        else Image.fromarray(greys).convert(mode)
    )
    picture.save(path := tmp_path / "p.png")
    assert main(["build", "towers", "--data", str(path), "--count", "6", "-o", str(tmp_path / "p.nnx")]) == 0
    heights = explorer.load(tmp_path / "p.nnx").network([[x, 5 - row] for row in range(6) for x in range(6)])
    assert_allclose(heights.reshape(6, 6), greys / 255, atol=0.01)


def test_a_photograph_is_turned_upright_and_shrunk(tmp_path):
    picture, exif = Image.new("L", (1600, 800)), Image.Exif()
    picture.paste(255, (0, 0, 800, 800))
    exif[0x0112] = 6  # Its left side is the top.
    picture.save(path := tmp_path / "p.jpg", exif=exif)
    table, data = explorer.read_table(path), explorer.read_data(path)
    assert "from 800 × 1,600 to 158 × 316" in table.notes[1]
    assert_array_equal(data.values[:, 0] > 0.5, data.points[:, 1] > 157)
    path.write_bytes(path.read_bytes()[:900])
    Image.new("1", (9000, 8000)).save(tmp_path / "large.png")
    for name, cause in (("p.jpg", "damaged"), ("large.png", "64,000,000 pixels")):
        with pytest.raises(InputError, match=cause):
            explorer.read_table(tmp_path / name)


def test_scikit_learns_first_line_names_the_classes():
    table = parse("3,2,setosa,virginica\n5.1,3.5,0\n6.3,3.3,1\n4.9,3.0,0\n")
    data = to_data(table, guess(table))
    assert (data.classes, data.values.tolist()) == (("setosa", "virginica"), [[0], [1], [0]])
    assert data.points.tolist() == [[5.1, 3.5], [6.3, 3.3], [4.9, 3.0]]


def test_years_in_the_last_column_are_the_input():
    table = parse("jobs,people,year\n60.3,107.6,1947\n61.1,108.6,1948\n60.2,109.8,1949\n")
    assert guess(table) == ColumnChoice(("year",), ("jobs",))


def test_the_first_slice_has_the_categories_of_a_row():
    table = parse("a,b,fuel,y\n0,0,gas,1.5\n2,4,coal,2.5\n1,1,wind,0.5\n")
    data = to_data(table, ColumnChoice(("a", "b", "fuel"), ("y",)))
    assert Scene(target=data, domain=data.domain, model=Model()).fixed == pytest.approx((1, 2, 0, 1, 0))
