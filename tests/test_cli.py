import json
import os
import subprocess
import sys

import pytest
from pytest import approx

import explorer
from explorer.cli import main
from explorer.document.document import Document, Step, default_document
from explorer.resources import RESOURCES


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build(*options, target="x", domain="0:1", output="fit.nnx"):
    return ["build", "towers", "--target", target, "--domain", domain, "-o", output, *options]


def report(capsys):
    assert main(["report", "fit.nnx", "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_build_and_report(capsys):
    assert main(build("--count", "100", target="sin(2x)+cos(x)+x", domain="-3:3")) == 0
    facts = report(capsys)
    assert (facts["towers"], facts["hidden_units"], facts["parameters"]) == (100, 200, 601)
    assert facts["max_error"] == approx(0.092, abs=0.001)


def test_options_reach_the_recipe(capsys):
    assert main(build("--count", "10", "--hard", "--form", "textbook", target="-x-y", domain="0:1,0:1")) == 0
    facts = report(capsys)
    assert (facts["towers"], facts["hidden_units"]) == (100, 500)
    assert (facts["max_error"], facts["rms_error"]) == approx((0.1, 0.1 / 6**0.5), rel=0.01)


def test_report_in_words(capsys):
    main(build("--count", "1000", "--hard"))
    assert main(["report", "fit.nnx"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert {"domain        (0, 1)", "hidden units  2,000", "max error     0.0005"} <= set(lines)


def test_a_network_without_a_target_has_no_error(capsys):
    explorer.save(explorer.towers("x", [(0, 1)], 2), "fit.nnx")
    facts = report(capsys)
    assert (facts["hidden_units"], facts["max_error"]) == (4, None)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (build(target="sin("), "nn-explorer: "),
        (build(target="1/x", domain="-1:1"), "x = 0"),
        (build(domain="1:0"), "reversed"),
        (build(domain="0..1"), "low:high"),
        (build("--count", "1000001"), "1,000,000"),
        (build("--count", "-1"), "1,000,000"),
        (build("--count", "many"), "--count"),
        (build("--steepness", "nan"), "Steepness must be a number from 1 to 1,000, not nan"),
        (build(output="nowhere/fit.nnx"), "nowhere"),
        (build(output="."), "nn-explorer: "),
        (build(output=""), "nn-explorer: "),
        (["build"], "required"),
        (["report", "missing.nnx"], "missing.nnx"),
        (["report", "."], "Cannot open"),
        (["report", __file__], "damaged"),
        (["reprot", "fit.nnx"], "build, train, report"),
        (["x" * 5000], "build, train, report"),
    ],
)
def test_bad_input_gives_status_2_and_a_message(words, message, capsys, tmp_path):
    try:
        status = main(words)
    except SystemExit as stop:
        status = stop.code
    out, err = capsys.readouterr()
    assert (status, out) == (2, "") and message in err
    assert not list(tmp_path.iterdir())


def test_the_process_exits_with_no_traceback():
    done = subprocess.run(
        [sys.executable, "-m", "explorer", *build(target="x +")], capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 2 and done.stderr.startswith("nn-explorer: ") and "Traceback" not in done.stderr


def test_export_names_a_slide_whose_number_cannot_be_filled_in(capsys):
    scene = default_document().scene
    steps = Step("Good", scene, ("2d",), "{{towers}}"), Step("Bad", scene, ("2d",), "{{wurst}}")
    explorer.save(Document(scene, steps), "talk.nnx")
    assert main(["export", "talk.nnx", "--step", "Good", "--dpi", "20", "-o", "a.png"]) == 0
    assert not capsys.readouterr().err
    assert main(["export", "talk.nnx", "--step", "Bad", "--dpi", "20", "-o", "a.png"]) == 0
    assert "caption of slide 2" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "status", "text"),
    [(["build", "kolmogorov", "--help"], 0, "ψ"), (["Łukasz θ.nnx"], 2, "Łukasz θ")],
)
def test_redirected_output_is_utf_8_whatever_the_code_page(words, status, text):
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-m", "explorer", *words], env=windows, capture_output=True)
    assert done.returncode == status and text in (done.stdout + done.stderr).decode()


def test_wildcards_work_where_the_shell_leaves_them(tmp_path, capsys):
    (tmp_path / "week [1]").mkdir()
    for name in "a", "b", "other":
        explorer.save(explorer.towers("x", [(0, 1)], 3), f"week [1]/{name}.nnx")
    assert main(["export", "week [1]/?.nnx", "-o", "{name}.csv"]) == 0
    assert sorted(os.listdir()) == ["a.csv", "b.csv", "week [1]"]
    assert main(["export", "*.nnx", "-o", "{name}.csv"]) == 2 and "*.nnx" in capsys.readouterr().err
    assert main(["lessons", str(RESOURCES / "lessons" / "0?-*.toml")]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 9
