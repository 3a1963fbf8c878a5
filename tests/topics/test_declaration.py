"""A topic takes a folder and one line, and then lessons, quoted numbers and slides know it."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from explorer.course import scenes
from explorer.topics import live_numbers, registry

TOY = """
import numpy as np
from explorer.document.scene import Scene
from explorer.engine.jobs import immediate_job
from explorer.figures.marks import Axis, Curve, Plot, Plots
from explorer.topics.declaration import CURVES, NumberSpec, TopicSpec, ViewSpec

def draw(context):
    line = Curve(np.array([[0.0, 0], [1, 1]]), "#123456")
    return Plots((Plot((line,), Axis("x", (0, 1)), Axis("y", (0, 1))),))

def widen(scene: Scene, width: int) -> Scene:
    return scene.with_target(scene.target, ((0.0, float(width)),))

TOPIC = TopicSpec(
    views={"ramp": ViewSpec("Ramp", immediate_job(draw), tile=CURVES)},
    numbers={"width": NumberSpec(lambda scene, _: int(scene.domain[0][1]))},
    scene_keys={"widen": widen},
)
"""
LESSON = """
title = "Toy"
summary = "A toy."
[[step]]
id = "wide"
title = "Wide"
text = "It is {{width@wide}} wide."
panels = ["2d", "ramp"]
scene = { target = "x", recipe = { type = "towers" }, widen = 7 }
"""
USE = """
import explorer, explorer.topics
explorer.topics.__path__.insert(0, "topics")
document = explorer.lesson("toy.toml")
explorer.export_figure(document, "toy.svg", step=1)
print(document.steps[0].caption)
"""


def add_toy_topic(tmp_path):
    (tmp_path / "topics/toy").mkdir(parents=True)
    (tmp_path / "topics/toy/__init__.py").write_text(TOY)
    source = Path(registry.__file__).read_text("utf-8")
    (tmp_path / "topics/registry.py").write_text(source.replace("NAMES = (", 'NAMES = ("toy", '), "utf-8")


def test_a_toy_topic_reaches_a_lessons_slide(tmp_path):
    add_toy_topic(tmp_path)
    (tmp_path / "toy.toml").write_text(LESSON)
    run = subprocess.run([sys.executable, "-c", USE], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout.strip() == "It is 7 wide.", run.stderr
    assert "#123456" in (tmp_path / "toy.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("field", "merged"),
    [("views", registry.VIEWS), ("numbers", live_numbers.NUMBERS), ("scene_keys", scenes.KEYS)],
)
def test_nothing_that_a_topic_declares_is_lost(field, merged):
    declared = [pair for topic in registry.TOPICS.values() for pair in getattr(topic, field).items()]
    assert max(Counter(name for name, _ in declared).values()) == 1
    assert [name for name, each in declared if merged.get(name) is not each] == []


def test_report_imports_no_topic():
    code = "import sys, explorer.cli.report; print('explorer.topics.registry' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
