"""`nn-explorer check`, on folders and on the archives of Moodle and Canvas."""

import csv
import io
import os
from pathlib import Path
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import onnx
import pytest
from msgspec.structs import replace

import explorer
from explorer.cli import main
from explorer.course import class_marking, submissions
from explorer.document import assignment, file
from explorer.document.document import Document, Problem, default_document, for_students
from explorer.document.exercise import Exercise, Goal
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.network.network import Network
from explorer.targets.truth import TruthTable
from explorer.work import finish
from tests.systems import LINKS

TABLE = TruthTable("0110")
EXERCISE = Exercise("XOR", Goal("table", neurons=2), TABLE, TABLE.domain)
XOR = Network.from_layers([([[1, 1], [1, 1]], [-0.5, -1.5], "step"), ([[1], [-1]], [-0.5], "step")])
OR = Network.from_layers([([[1], [1]], [-0.5], "step")])


def hand_in(path, network, exercise=EXERCISE):
    path.parent.mkdir(parents=True, exist_ok=True)
    scene = Scene(exercise.target, exercise.domain, Model(network=network))
    file.write(Document(scene, exercise=exercise), path)


def rows(text, key="file"):
    return {row[key]: row for row in csv.DictReader(io.StringIO(text))}


def saved(work):
    if isinstance(work, Network):
        work = Document(Scene(TABLE, TABLE.domain, Model(network=work)), exercise=EXERCISE)
    file.write_to(work, stream := io.BytesIO())
    return stream.getvalue()


def zipped(entries, method=ZIP_DEFLATED):
    with ZipFile(stream := io.BytesIO(), "w", method) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return stream.getvalue()


def xor(scale):
    return Network.from_layers(
        [([[1, 1], [1, 1]], [-0.5, -1.5], "step"), ([[scale], [-scale]], [-0.5], "step")]
    )


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    """Runs the command on an archive, and in this process, since another takes a second to start."""

    def map_here(function, items, seconds):
        yield 0
        results = [finish(function(item)) for item in items]
        submissions._kept_open.cache_clear()
        return results

    def run(entries, *words, homework="xor", status=0):
        Path("class.zip").write_bytes(zipped(entries))
        assert main(["check", homework, "class.zip", *words]) == status
        return capsys.readouterr()[bool(status)]

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(class_marking, "map_isolated", map_here)
    return run


def worksheet(*students):
    lines = ["Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments"]
    lines += ["Participant {},{},{},{},20.00,-,".format(*student) for student in students]
    Path("sheet.csv").write_text("\n".join(lines), "utf-8")


def filled(key="Identifier"):
    return rows(Path("filled.csv").read_text("utf-8"), key)


FILL = "--gradebook", "sheet.csv", "-o", "filled.csv"


def test_a_class_is_marked(tmp_path, capsys):
    folder, marks = tmp_path / "returned", tmp_path / "marks.csv"
    hand_in(folder / "lecturer.nnx", XOR)
    hand_in(folder / "Zoë_17" / "xor.NNX", XOR)
    hand_in(folder / "=1+1.nnx", OR)
    hand_in(folder / "easier.nnx", OR, replace(EXERCISE, target=TruthTable("0111")))
    explorer.export_figure(explorer.load(folder / "lecturer.nnx"), folder / "exported.onnx")
    (folder / "cut.nnx").write_bytes((folder / "easier.nnx").read_bytes()[:200])
    if LINKS:
        (folder / "link.nnx").symlink_to(folder / "lecturer.nnx")
    else:
        (folder / "link.nnx").touch()
    for name in (".DS_Store", "__MACOSX/a.nnx", "._cut.nnx", "index.html", "Bob/shot.png", "a.keras", "a.pt"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("nothing")

    assert main(["check", str(folder / "lecturer.nnx"), str(folder), "-o", str(marks)]) == 0
    found = rows(marks.read_text("utf-8-sig"))
    assert {name: (row["met"], row["points"]) for name, row in found.items()} == {
        "Zoë_17/xor.NNX": ("yes", "10"),
        "exported.onnx": ("yes", "10"),
        "'=1+1.nnx": ("no", "0"),
        "easier.nnx": ("no", "0"),
        **dict.fromkeys(["cut.nnx", "link.nnx", "Bob/shot.png", "a.keras", "a.pt"], ("no", "")),
    }
    assert "damaged" in found["cut.nnx"]["notes"] and "pickle" in found["a.pt"]["notes"]
    told = capsys.readouterr().out
    assert "2 of 9 met the goal" in told and "passed over: index.html" in told


def test_moodles_worksheet_is_filled_and_each_special_case_is_named(check):
    worksheet(
        (1, "Student Zoë", "Submitted", ""),
        (2, "Student Twin", "Submitted", "5.00"),
        (3, "Student Twin", "Submitted - 2 days late", ""),
        (4, "Student Absent", "No submission", ""),
        (5, "Student Cut", "Submitted", ""),
        (6, "Student Double", "Submitted", ""),
        (7, "Student Text", "Submitted", ""),
        (8, "Student Copy", "Submitted", ""),
        (9, "Student Alone", "No submission", ""),
        (11, "Student Elsewhere", "No submission", "12.00"),
    )
    told = check(
        {
            "Student Zoë_1_assignsubmission_file/a.nnx": saved(XOR),
            "Student Twin_2_assignsubmission_file_/a.nnx": saved(OR),
            "Student Twin_3_assignsubmission_file_a.nnx": saved(xor(2)),
            "Student Cut_5_assignsubmission_file/<b>.nnx": saved(XOR)[:200],
            "Student Double_6_assignsubmission_file/a.nnx": b"",
            "Student Double_6_assignsubmission_file/Absent_4_assignsubmission_file_b.nnx": saved(xor(3)),
            "Student Text_7_assignsubmission_onlinetext/onlinetext.html": "sorry",
            "Student Copy_8_assignsubmission_file/notes.pdf": "",
            "Student Copy_8_assignsubmission_file/b.zip": zipped({"b.nnx": saved(XOR), "._b.nnx": ""}),
            "Group 1_9_assignsubmission_file/a.nnx": saved(xor(4)),
            "Student Left_10_assignsubmission_file/a.nnx": saved(xor(5)),
        },
        *FILL,
        "--table",
        "table.csv",
    )
    found = {int(key.split()[1]): row for key, row in filled().items()}
    grades = {1: "20.00", 2: "0.00", 3: "20.00", 6: "20.00", 8: "20.00", 11: "12.00"}
    assert {key: row["Grade"] for key, row in found.items()} == dict.fromkeys([4, 5, 7, 9], "") | grades
    said = {2: "3 of 4 rows", 3: "2 days late", 4: "Missing", 5: "&lt;b&gt;.nnx is damaged", 6: "Doubled"}
    for key, words in (said | {7: "not a .nnx", 9: "not clear"}).items():
        assert words in found[key]["Feedback comments"]
    assert not found[11]["Feedback comments"] and "Zoë" not in found[8]["Feedback comments"]
    assert "Student Copy (8): Identical to Student Zoë (1)." in told and told.count("Identical") == 2
    assert "Student Left (10): Not in the gradebook" in told and "earlier grade, 5.00," in told
    assert told.count("same name") == 2
    assert rows(Path("table.csv").read_text("utf-8-sig"), "id")["10"]["points"] == "10"
    assert sorted(os.listdir()) == ["class.zip", "filled.csv", "sheet.csv", "table.csv"]


def test_blind_marking_in_another_language(check):
    Path("sheet.csv").write_text(
        "ID;Status;Bewertung;Bestwertung;Zuletzt geändert (Bewertung);Feedback als Kommentar\n"
        "Teilnehmer/in12;Abgegeben;;7,50;-;\nTeilnehmer/in1;Abgegeben;;7,50;-;\n",
        "utf-8",
    )
    told = check({"Teilnehmerin_1_assignsubmission_file_/a.nnx": saved(XOR)}, *FILL)
    absent, present = Path("filled.csv").read_text("utf-8").splitlines()[1:]
    assert ";;7,50;" in absent and ";7,50;7,50;" in present and "Anonymous" in told


CANVAS = {
    "onestudent_11_901_a.nnx": saved(XOR),
    "two_student_LATE_12_902_onestudent_11_901_a.nnx": saved(OR),
    "threestudent_13_903_a-1.nnx": saved(xor(2)),
    "fourstudent_14_link.html": "",
    "LATE_anon_00011_904_a.nnx": saved(xor(3)),
}


def test_canvas_needs_a_choice_of_column(check):
    Path("sheet.csv").write_text(
        "Student,ID,Section,Quiz (7),XOR (8),Final Score\n    Points Possible,,,5.00,3.00,(read only)\n"
        '"One, Student",11,A,4.00,,80\n"Two_, Student",12,A,,,\n"Three, Student",13,A,,EX,\n'
    )
    assert "--column: “Quiz (7)”, “XOR (8)”" in check(CANVAS, *FILL, status=2)
    told = check(CANVAS, *FILL, "--column", "xor")
    assert [(row["Quiz (7)"], row["XOR (8)"]) for row in filled("ID").values()][1:] == [
        ("4.00", "3.00"),
        ("", "0.00"),
        ("", "EX"),
    ]
    assert "(12): Late." in told and "Excused" in told and "anon_00011: Late. Not in the gradebook" in told


def test_without_a_gradebook_the_table_has_students_and_points(check):
    found = rows(check(CANVAS), "id")
    assert {key: (row["student"], row["points"], row["out of"]) for key, row in found.items()} == {
        "11": ("onestudent", "10", "10"),
        "12": ("two_student", "0", "10"),
        "13": ("threestudent", "10", "10"),
        "14": ("fourstudent", "", "10"),
        "anon_00011": ("anon_00011", "10", "10"),
    }
    assert found["anon_00011"]["notes"] == "Late. Anonymous."


def test_numbers_in_other_names_do_not_merge_students(check):
    for folder, name in ("", "sheet_1_2041{}_work.nnx"), ("term_2027_1_all/", "student_1{}_90_work.nnx"):
        found = rows(check({folder + name.format(k): saved(each) for k, each in enumerate((XOR, OR))}))
        assert [row["points"] for row in found.values()] == ["10", "0"]


def test_names_stay_text_and_keep_their_letters(check):
    names = "=cmd;@x_1_assignsubmission_file/a.nnx", ". Solo_2_assignsubmission_file\\a.nnx"
    assert set(rows(check(dict.fromkeys(names, "")), "student")) == {"'=cmd;'@x", ". Solo"}
    Path("plain.zip").write_bytes(zipped({"ZoXX.nnx": b""}).replace(b"ZoXX", "Zoë".encode()))
    assert submissions.find_submissions([Path("plain.zip")])[0][0].student.name == "Zoë.nnx"


def test_an_assignment_is_scaled_and_untouched_handouts_are_not_called_identical(check):
    scene = Scene(TABLE, TABLE.domain, Model(network=XOR))
    parts = [Problem(title, replace(EXERCISE, points=k), scene) for k, title in enumerate("AB", 1)]
    file.write(homework := assignment.add(default_document(), parts), "homework.nnx")
    handout = for_students(homework)
    other = for_students(assignment.add(default_document(), parts))
    works = replace(handout, scene=scene), handout, handout, other
    entries = {f"Student {k}_{k}_assignsubmission_file/a.nnx": saved(work) for k, work in enumerate(works)}
    worksheet(*((k, f"Student {k}", "", "") for k in range(4)))
    told = check(entries, *FILL, homework="homework.nnx")
    assert [row["Grade"] for row in filled().values()] == ["6.67", "0.00", "0.00", ""]
    assert told.count("Untouched") == 2 and "Identical" not in told
    first = rows(check(entries, homework="homework.nnx"), "id")["0"]
    assert [first[key] for key in ("points", "out of", "1. A", "2. B")] == ["1", "3", "1", "0"]


def test_only_an_earlier_filling_is_replaced(check):
    entries = {"Student_1_assignsubmission_file/a.nnx": saved(XOR)}
    worksheet((1, "Student", "", ""))
    for _ in range(2):
        check(entries, *FILL)
    assert "downloaded" in check(entries, *FILL[:3], "sheet.csv", status=2)
    worksheet((1, "Student", "", ""), (2, "Student", "", ""))
    assert "Choose another name" in check(entries, *FILL, status=2)
    worksheet((2, "Student", "", ""))
    assert "same assignment in Moodle" in check(entries, *FILL[:3], "other.csv", status=2)
    assert len(filled()) == 1 and not Path("other.csv").exists()


def test_a_model_finds_its_weights_in_the_archive(check):
    explorer.export_figure(file.read_from(io.BytesIO(saved(XOR)), ""), "a.onnx")
    onnx.save(onnx.load("a.onnx"), "b.onnx", save_as_external_data=True, location="b.data", size_threshold=0)
    model, weights = Path("b.onnx").read_bytes(), Path("b.data").read_bytes()
    found = rows(check({"one/b.onnx": model, "one/b.data": weights, "two/b.onnx": model}))
    assert found["one/b.onnx"]["met"] == "yes" and "missing" in found["two/b.onnx"]["notes"]


def test_limits_refuse_one_file_or_the_whole_archive(check, monkeypatch):
    monkeypatch.setattr(submissions, "MOST_BYTES", 2**20)
    bomb = zipped({"document.json": b" " * 2**21})
    entries = {"a.nnx": bomb, "b.nnx": bytes(2**21), "c.zip": zipped({"a.nnx": bomb})}
    entries |= {"d.nnx": zipped({"document.json": ""}, ZIP_BZIP2), "e.nnx": saved(XOR)}
    *huge, odd, good = rows(check(entries)).values()
    assert all("limit of 1 MB" in row["notes"] for row in huge)
    assert "Deflate" in odd["notes"] and good["met"] == "yes"
    monkeypatch.setattr(submissions, "MOST_FILES", 4)
    assert "limit is 4" in check(entries, status=2)


def test_a_file_that_ends_its_process_gets_a_row(check, monkeypatch):
    usual = class_marking.map_isolated

    def map_and_lose_the_first(function, items, seconds):
        return [None, *(yield from usual(function, items[1:], seconds))]

    monkeypatch.setattr(class_marking, "map_isolated", map_and_lose_the_first)
    lost, kept = rows(check({"a.nnx": saved(XOR), "b.nnx": saved(XOR)}, "--seconds", "1")).values()
    assert "limit of 1 s" in lost["notes"] and (lost["points"], kept["points"]) == ("", "10")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nonsense", "."], "five-towers"),
        (["plain.nnx", "."], "not an exercise"),
        (["xor", "missing"], "not a folder"),
        (["xor", "cut.zip"], "Download it again"),
        (["xor", ".", "--gradebook", "a.csv"], "-o filled.csv"),
        (["xor", ".", "--column", "A"], "go with --gradebook"),
        (["xor", "empty"], "no .nnx"),
        (["xor", ".", "-o", "plain.nnx"], ".csv"),
    ],
)
def test_refusals_name_the_cause(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.zip").write_bytes(zipped({"a.nnx": ""})[:50])
    file.write(default_document(), "plain.nnx")
    assert main(["check", *words]) == 2
    assert cause in capsys.readouterr().err
