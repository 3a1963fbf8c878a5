"""The dock from which shapes are compared."""

from functools import partial
from typing import get_args, get_type_hints

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QPushButton, QSpinBox, QVBoxLayout, QWidget

from explorer.constructions.parameters import declared
from explorer.document.contest import MOST_SHAPES, Contest, Rules
from explorer.document.document import Scene
from explorer.document.lineups import PRESETS, parse_shapes, preset, suggested
from explorer.engine.contests import contending
from explorer.errors import InputError
from explorer.learning.settings import TITLES
from explorer.ui.contest.figures import adopt
from explorer.ui.controls import Message, label, named, text_box
from explorer.ui.locks import Lock
from explorer.ui.panels.panel import Panel
from explorer.ui.progress import Progress
from explorer.ui.rows import scrolling
from explorer.ui.workspace import Workspace

ABOUT = "Trains ReLU networks on the target, all with the same rows, method and epochs."


class ContestPanel(Panel):
    filled = Signal(bool)
    """A contest has its first result: whether the scene had none before."""
    _reported = Signal(object, object)

    def __init__(self, workspace: Workspace) -> None:
        content = QWidget()
        super().__init__("Compare shapes", workspace, scrolling(content))
        self.progress, self.message = Progress("Contest"), Message()
        self._run: object = None
        """Stands for the contest in hand. News of any other is stale."""
        self._reports = 0
        self._seen: tuple[object, ...] = ()
        """The task and its contest, as they were last seen."""
        self._presets = named(QComboBox(), "Preset of shapes")
        self._presets.setPlaceholderText("Run a preset…")
        self._presets.addItems(list(PRESETS))
        self._presets.textActivated.connect(self._take_preset)
        self.shapes = text_box("Shapes", "Two to four shapes: the size of each layer, from inputs to outputs")
        self.shapes.returnPressed.connect(self.start)
        self._method, form = named(QComboBox(), "Method of the contest"), QFormLayout()
        for method in get_args(get_type_hints(Rules)["method"]):
            self._method.addItem(TITLES[method], method)
        form.addRow("Method", self._method)
        self._numbers: dict[str, QSpinBox] = {}
        for name, (_, about) in declared(Rules).items():
            box = self._numbers[name] = named(QSpinBox(), f"{about.label} of the contest", about.help)
            box.setRange(int(about.low), int(about.high))
            box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
            form.addRow(about.label, box)
        self._show_rules(Rules())
        go = named(QPushButton("Compare"), "Compare the shapes")
        go.clicked.connect(self.start)
        column = QVBoxLayout(content)
        column.setContentsMargins(12, 8, 12, 8)
        for widget in (label(ABOUT, "muted", wrap=True), self._presets, self.shapes, self.message):
            column.addWidget(widget)
        column.addLayout(form)
        column.addWidget(go)
        column.addSpacing(12)
        tip = "Make this shape's median network the scene's"
        self._uses = [named(QPushButton(), f"Use shape {k + 1}", tip) for k in range(MOST_SHAPES)]
        for index, button in enumerate(self._uses):
            button.clicked.connect(partial(lambda k, *_: adopt(workspace, k), index))
            button.setMinimumWidth(1)
            column.addWidget(button)
        column.addStretch()
        self._reported.connect(self._take, Qt.ConnectionType.QueuedConnection)
        self.progress.failed.connect(lambda text: self.message.say(text, self.shapes))
        Lock(workspace, self, "training")
        workspace.changed.connect(self._follow)
        workspace.leaving.connect(self._stop)

    def start(self) -> None:
        scene = self.workspace.scene
        try:
            shapes = parse_shapes(self.shapes.text(), scene)
        except InputError as error:
            self.message.say(str(error), self.shapes)
            return
        self.message.say()
        self._stop()
        self._run, self._reports = object(), 0
        rules = Rules(self._method.currentData(), **{k: box.value() for k, box in self._numbers.items()})
        work = contending(scene, shapes, rules, partial(self._reported.emit, self._run))
        self.progress.run(f"Training {len(shapes) * rules.seeds} networks", work, lambda _: None)

    def shutdown(self) -> None:
        self._run = None
        self.progress.shutdown()

    def _stop(self) -> None:
        self._run = None
        self.progress.cancel()

    def _take_preset(self, name: str) -> None:
        scene, text = preset(name, self.workspace.scene)
        self.workspace.edit(scene, self)
        self._presets.setCurrentIndex(-1)
        self.shapes.setText(text)
        self.shapes.setCursorPosition(0)
        self.start()

    def _take(self, run: object, contest: Contest) -> None:
        if run is self._run:
            scene = self.workspace.scene
            first = not scene.training.contest
            scene = replace(scene, training=replace(scene.training, contest=contest))
            self._seen, self._reports = self._state(scene), self._reports + 1
            self.workspace.go_on(scene, run, live=False)
            if self._reports == 1:
                self.filled.emit(first)

    def _state(self, scene: Scene) -> tuple[object, ...]:
        return self.workspace.openings, scene.target, scene.domain, scene.training.contest

    def _follow(self) -> None:
        scene = self.workspace.scene
        contest, state = scene.training.contest, self._state(scene)
        self.shapes.setPlaceholderText(
            suggested(len(scene.domain), scene.target.outputs if scene.target else 1)
        )
        if state != self._seen:  # Another target, another document, or an undo.
            self._seen = state
            self._stop()
            if contest:
                self.shapes.setText(", ".join(each.title for each in contest.entrants))
                self.message.say()
                self._show_rules(contest.rules)
        entrants = contest.entrants if contest else ()
        for index, button in enumerate(self._uses):
            button.setVisible(index < len(entrants))
        for button, each in zip(self._uses, entrants, strict=False):
            button.setText(f"Use {each.title}")
            button.setEnabled(each.network is not None)

    def _show_rules(self, rules: Rules) -> None:
        self._method.setCurrentIndex(self._method.findData(rules.method))
        for name, box in self._numbers.items():
            box.setValue(getattr(rules, name))
