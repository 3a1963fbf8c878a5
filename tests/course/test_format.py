"""The lesson format: what each key builds, the numbers, the mistakes, and the command."""

import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pptx import Presentation
from scipy.special import expit

import explorer
from explorer import InputError, course
from explorer.cli import main
from explorer.course.scenes import KEYS
from explorer.topics import live_numbers
from explorer.work import finish

MANUAL = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
LINE = 'target = "x"\nrecipe = {type = "towers", count = 4, hard = true}'
SINE = 'target = "sin(x)"\ndomain = "0:3"\n'
XOR = 'target.preset = "XOR"\n'


def scene_of(*tables):
    scene = None
    for table in tables:
        scene = finish(course.scene_from(tomllib.loads(table), scene))
    return scene


def value(quote, scene):
    return finish(live_numbers.value(quote, scene))


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "07-towers.toml"
    path.write_text(EXAMPLE, encoding="utf-8")
    return path


def test_the_manual_names_every_key_and_number():
    assert [key for key in KEYS if f"`{key} = " not in MANUAL] == []
    assert [name for name in live_numbers.NUMBERS if not re.search(f"`{name}[` ]", MANUAL)] == []


@pytest.mark.parametrize(
    ("table", "text", "expected"),
    [
        # Four equal steps under y = x miss by 1/8 at worst, 1/16 on average, and 1/(8√3) RMS.
        (LINE, "{{worst}} {{mean}} {{rms:2}} {{towers}} {{recipe count}}", "0.125 0.0625 0.072 4 4"),
        (LINE, "{{wrong}} {{nothing}} {{ {x} }} $5 {{recipe size}}", None),
        ('recipe = {type = "tent", folds = 10}', "{{pieces}} {{regions}} {{hidden}}", "1,024 1,024 20"),
        ('recipe = {type = "sawtooth", terms = 2}', "{{worst:5}}", "0.015625"),
        ('shape = {sizes = "1-3-1", activation = "relu"}', "{{parameters}} {{most_regions}}", "10 4"),
        (XOR + "unit = {weights = [1, 1], threshold = 1}", "{{right}} {{wrong}} {{accuracy}}", "3 1 75"),
        (XOR + 'network = "rows"', "{{hidden}} {{wrong}} {{rows}}", "4 0 4"),
        ('target.table = "0111"\nnetwork = "compact"\nrow = 2', "{{hidden}} {{output}}", "0 1"),
        (
            'target = {expression = "a and not b", signed = true}\nunit = {weights = [1, -1], threshold = 2}',
            "{{wrong}}",
            "0",
        ),
        ("", "{{separable 2}} of {{functions 2}}, {{separable 3}}", "14 of 16, 104"),
        ('target.lookup = [[1, 4], [3, -6]]\nrecipe.type = "lookup"', "{{output 1 1}}", "−6"),
        ('target.example = "Rolling slope"\nrecipe = {type = "towers", count = 3}', "{{towers}}", "9"),
        ('target = {set = "moons", count = 50}\nnetwork = "best neuron"', "{{rows}} {{parameters}}", "50 3"),
        (
            'target.set = "rings"\nunit = {weights = [0, 0], threshold = 0.49}\nlifts = [[0, 0], [1, 1]]\n'
            "weights = [[3, 2, 1], [4, 2, 1]]",
            "{{wrong}}",
            "0",
        ),
        (
            "layers = [{weights = [[1, -1]], biases = [0, 0]}, {weights = [[1], [1]], biases = [0]}]\n"
            "activations.relu = [1, 2]\nbiases = [[3, 10]]",
            "{{output -2}}",
            "12",
        ),
        (XOR + 'cascade.preset = "parity"\ngrow = "end"', "{{wrong}}", "0"),
        ('target.set = "two spirals"\ngrow = 2', "{{hidden}}", "2"),
        (XOR + 'grow = "start"', "{{hidden}} {{parameters}}", "0 3"),
        ('target = "x"\nscaling = {families = ["equal"], size = 300}', "{{slope equal:1}}", "−1"),
    ],
)
def test_numbers_are_the_known_ones(table, text, expected):
    assert finish(live_numbers.fill_numbers(text, scene_of(table))) == (expected or text)


def test_a_bound_is_rounded_up():
    assert finish(live_numbers.fill_numbers("{{bound:1}}", scene_of(LINE))) == "0.2"


def test_blocks_compute_their_formulas_and_keep_their_handles():
    scene = scene_of(
        'domain = "0:1, 0:2"\nblocks = [{kind = "hinge", position = 0.3, height = 2},'
        '{kind = "tower", position = 1, width = 0.5, steepness = 9, input = 1}]'
    )
    x, y = (points := np.random.default_rng(0).uniform(0, 2, (50, 2))).T
    wanted = 2 * np.maximum(x - 0.3, 0) + expit(9 * (y - 0.75)) - expit(9 * (y - 1.25))
    np.testing.assert_allclose(scene.network(points)[:, 0], wanted, atol=1e-12)
    assert scene.domain == ((0, 1), (0, 2))
    assert [part.block.kind for part in scene.model.parts if part.block] == ["hinge", "tower"]


def test_a_scene_changes_only_what_it_names():
    first = LINE + "\nview = {camera.azimuth = 10, probe = [0.5], selected = [1, 2]}"
    scene = scene_of(first, 'view = {camera.zoom = 2, probe = "default"}')
    assert (scene.view.camera.azimuth, scene.view.camera.zoom, scene.view.probe) == (10, 2, None)
    assert scene.selected.tolist() == [1, 2]
    assert scene_of(first, "recipe.count = 9").model.recipe.hard
    assert scene_of(first, "fresh = true") == scene_of("")


def test_training_is_seeded_and_leaves_the_readers_epochs_alone():
    start = SINE + 'shape = {sizes = "1-4-1", seed = 1}\nsettings.method = "adam"'
    one, other = (scene_of(start, "train = 30\ncompare = 5") for _ in range(2))
    assert value("epochs", one) == 30 < one.training.settings.epochs
    assert value("rms", one) == value("rms", other) < value("rms", scene_of(start))
    assert value("compared random", one).startswith("RMS")
    assert value("rms", scene_of(start, "randomise = true")) != value("rms", scene_of(start))


def test_a_shape_of_a_contest_can_be_adopted():
    scene = scene_of(SINE + 'contest = {shapes = "1-4-1, 1-3-3-1", epochs = 10, seeds = 1}\nadopt = "1-4-1"')
    assert value("shape_rms 1-4-1", scene) == value("rms", scene)
    assert value("shape_parameters 1-3-3-1", scene) == 22


def test_a_race_is_run():
    scene = scene_of(XOR + 'cascade.preset = "parity"\ngrow = "end"\nrace = true')
    assert value("race cascade", scene) == value("epochs", scene)


def test_a_lesson_builds_with_progress_and_cites_other_steps(file):
    lesson = course.read(file)
    assert (lesson.number, lesson.name, lesson.steps, lesson.cover) == (7, "towers", 2, (1, "2d"))
    shares = [share for share in course.build_lesson(lesson) if share is not None]
    assert shares == sorted(shares) and shares[0] == 0 < shares[-1] <= 1
    document = finish(course.build_lesson(lesson))
    worst = explorer.max_error(explorer.towers("sin(2x)+x", [(-3, 3)], 5), "sin(2x)+x", [(-3, 3)])
    assert f"from {worst:.3g} to {{{{worst}}}}" in document.steps[1].caption
    assert document.guided and document.scene == document.steps[0].scene


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("scene.recipe.cuont = 50", ["recipe", "cuont", "count"]),
        ('scene.recipe.count = "many"', ["recipe", "count", "int"]),
        ("scene.recipe.count = 0", ["recipe", "count"]),
        ("scene.tagret = 1", ["tagret", "target"]),
        ('scene.target = "sin("', ["target"]),
        ("scene.view.camera.tilt = 3", ["view", "tilt"]),
        ("scene.view.selected = [999]", ["view", "999"]),
        ("scene.layers = [{weights = [[1], [2, 3]], biases = [0]}]", ["layers"]),
        ("scene.weights = [[0, 999, 1]]", ["weights"]),
        ("scene.train = 0", ["train", "Epochs"]),
        ('scene.target.preset = "XOR"\nscene.network = "best neuron"', ["network", "two classes"]),
        ('task = "{{wrost}}"', ["task", "wrost"]),
        ('task = "{{worst@9}}"', ["task", "9"]),
        ('task = "{{wrong}}"', ["{{wrong}}", "classes"]),
        ("after = 2", ["after", "2"]),
        ("colour = 2", ["colour"]),
    ],
)
def test_a_mistake_names_the_file_the_step_and_the_key(file, capsys, line, words):
    file.write_text(EXAMPLE.replace("scene.recipe.count = 50", line), encoding="utf-8")
    assert main(["lessons", str(file), "-o", str(file.with_suffix(".nnx"))]) == 2
    message = capsys.readouterr().err
    assert [word for word in ["07-towers.toml", "step 2", *words] if word not in message] == [], message
    assert not file.with_suffix(".nnx").exists()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [('["2d"]', '["3d"]', "step 2.*panels.*two inputs"), ("[[step]]", "[[step]", "towers.toml.*line")],
)
def test_a_bad_panel_or_bad_toml_is_refused(file, old, new, words):
    file.write_text(EXAMPLE.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=words):
        finish(course.build_lesson(course.read(file)))


def test_the_command_writes_each_format(file, tmp_path):
    for name in ("{name}.pdf", "{name}.nnx", "{name}/{step}.png", "{name}.pptx"):
        assert main(["lessons", str(file), "-o", str(tmp_path / name), "--dpi", "30"]) == 0
    titles = [slide.shapes.title.text for slide in Presentation(tmp_path / "07-towers.pptx").slides]
    assert titles == [step.name for step in explorer.load(tmp_path / "07-towers.nnx").steps]
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "07-towers.pdf").read_bytes())) == len(titles) == 2
    with Image.open(tmp_path / "07-towers" / "2.png") as picture:
        assert picture.size == (400, 225)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["99"], "no lesson"),
        (["absent.toml"], "Cannot read"),
        (["a.toml", "a.toml", "-o", "all.pdf"], "{name}"),
    ],
)
def test_the_command_refuses(words, message, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.toml").write_text(EXAMPLE, encoding="utf-8")
    assert main(["lessons", *words]) == 2
    assert message in capsys.readouterr().err
