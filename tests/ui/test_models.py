"""Models from elsewhere, and networks with many inputs."""

import gc
import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

import explorer
from explorer.ui import launch as ui_launch
from explorer.ui.panels.data.preview import TablePreview
from tests.ui.driver import CTRL, activate, click, dialog, enter, find, press, settle, wait_for

INPUTS = 70  # More than an array may have axes.


def wide(inputs=INPUTS):
    random = np.random.default_rng(0)
    return explorer.Network.from_layers(
        [
            (random.normal(size=(inputs, 5)), np.ones(5), "relu"),
            (random.normal(size=(5, 2)), [0, 0], "identity"),
        ]
    )


def choose(window, name, text):
    QTest.keyClicks(find(window, name), text)
    settle(window)


def test_a_model_takes_a_table_and_is_never_written_over(launch, tmp_path):
    explorer.save(wide(), model := tmp_path / "net.onnx")
    before = model.read_bytes()
    window = launch(model)
    network = window.workspace.scene.network
    rows = np.random.default_rng(1).random((30, INPUTS)) * (np.arange(INPUTS) > 3)
    labels, header = np.arange(30) % 2, ",".join(["label", *(f"pixel{k}" for k in range(INPUTS))])
    np.savetxt(table := tmp_path / "rows.csv", np.c_[labels, rows], delimiter=",", header=header, comments="")
    window.files.open(table)
    wait_for(dialog(window, TablePreview).go.isEnabled)
    click(window, "Use the data")
    scene = window.workspace.scene
    assert scene.network is network and scene.plane
    click(window, "Plot over two mixes of all inputs")
    assert not window.workspace.scene.plane and min(window.workspace.scene.axes) > 3
    click(window, "Plot over two mixes of all inputs")
    assert window.workspace.scene.plane == scene.plane
    assert find(window, "Rows wrong").text() == str((wide()(rows).argmax(axis=1) != labels).sum())

    activate(window)
    press(window, Qt.Key.Key_S, CTRL)
    asking = dialog(window, QFileDialog)
    assert asking.selectedFiles()[0].endswith("net.nnx")
    asking.reject()
    assert model.read_bytes() == before


def test_many_inputs_are_set_one_at_a_time_or_all_at_once(launch):
    window = launch(explorer.api.as_document(wide(), None, None))
    enter(window, "Lowest value", "0")
    choose(window, "Input whose interval is set", "x37")
    enter(window, "Highest value", "5")
    assert window.workspace.scene.domain == tuple((0, 5 if k == 36 else 1) for k in range(INPUTS))
    enter(window, "Highest value", "-2")
    assert "reversed" in window.docks.panel("parameters").target.message.text()
    assert window.workspace.scene.domain[36] == (0, 5)
    enter(window, "Highest value", "5")

    enter(window, "Hold all at value", "2")
    choose(window, "Input that is held", "x20")
    enter(window, "Hold x₂₀ at value", "0.25")
    assert window.workspace.scene.fixed == tuple({19: 0.25, 36: 2}.get(k, 1) for k in range(INPUTS))


def test_save_writes_no_archive_under_another_kind_of_name(tmp_path):
    for name in ("net.keras", "net.pt", "net.png"):
        with pytest.raises(explorer.InputError, match="Cannot save as"):
            explorer.save(wide(), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_show_hands_the_window_a_copy_and_changes_nothing_here(qapp, monkeypatch, tmp_path):
    """The real process, which says what its window holds and then closes it."""
    report = tmp_path / "seen.txt"
    closing = f"""
import sys, pathlib
from PySide6.QtCore import QTimer
from explorer.ui import app
def opened(*arguments, real=app.open_window, **options):
    window = real(pathlib.Path({str(tmp_path)!r}), arguments[1], **options)
    scene = window.workspace.scene
    seen = f"{{scene.target.text}} {{scene.domain}} {{window.files.unsaved}}"
    pathlib.Path({str(report)!r}).write_text(seen)
    QTimer.singleShot(0, window.close)
    return window
app.open_window = opened
sys.exit(app._run_on_copy(pathlib.Path(sys.argv[1])))
"""
    real, paths = subprocess.Popen, []

    def start(words, **options):
        paths.append(words[-1])
        return real([words[0], "-c", closing, words[-1]], **options)

    monkeypatch.setattr(ui_launch.subprocess, "Popen", start)
    monkeypatch.delattr(sys, "ps1", raising=False)
    before = gc.isenabled(), sys.getswitchinterval()
    explorer.show(explorer.towers("x", [(0, 1)], 3), "x^2", [(0, 2)])
    assert report.read_text() == "x^2 ((0.0, 2.0),) False"
    assert (gc.isenabled(), sys.getswitchinterval()) == before and not os.path.exists(paths[0])
