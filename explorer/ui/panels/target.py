"""The target's controls: the gallery, the formula and its domain."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLabel, QLineEdit, QSizePolicy, QWidget

from explorer.arrays import Domain
from explorer.document import locks
from explorer.document.document import default_document
from explorer.document.logic import new_table, table_of
from explorer.document.model import Model
from explorer.document.points import data_of
from explorer.document.scene import Scene
from explorer.engine.worker import Job
from explorer.errors import InputError
from explorer.figures.plot2d.limits import obstacle_of
from explorer.targets.data import notation_of
from explorer.targets.domain import as_domain
from explorer.targets.formula import Formula
from explorer.targets.gallery import gallery
from explorer.targets.polygons import PolygonSet
from explorer.targets.sets import SETS, Synthetic, no_points
from explorer.targets.target import Target
from explorer.ui.panels.data.controls import DataControls
from explorer.ui.panels.inputs import MOST_ROWS, IntervalControls
from explorer.ui.panels.reading import FormulaPreview
from explorer.ui.widgets.controls import Message, format_for_box, label, text_box
from explorer.ui.widgets.rows import RowList, stack
from explorer.ui.widgets.watch import Watch
from explorer.ui.workspace import Workspace

TYPING_PAUSE_MS = 600
"""Milliseconds without a key, after which a formula that can be read is applied."""
WIDEST_NAME = 104
"""Pixels between the ends of an interval."""


class TargetControls(QWidget):
    """Edits the target. What is typed stays in its box until it works, and only then reaches the document."""

    table_wanted = Signal()
    brush_wanted = Signal()
    pen_wanted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: tuple[Target | None, Domain] | None = None
        self._typed: tuple[Target | None, Domain] | None = None
        self._refused_by: Model | None = None
        self.gallery = QComboBox(placeholderText="Choose from the gallery…", maxVisibleItems=30)
        self.gallery.setAccessibleName("Gallery")
        self.gallery.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for example in gallery():
            self.gallery.addItem(f"{example.name}  ·  {len(example.domain)}-D")
        for title in SETS:
            self.gallery.addItem(f"{title[0].upper()}{title[1:]}  ·  points", title)
        for names in ("x", "xy"):
            self.gallery.addItem(f"Paint your own points  ·  {len(names)}-D", names)
        self.gallery.addItem("Draw your own polygons  ·  2-D", "polygons")
        self.gallery.addItem("Open a table…", "table")
        self.gallery.addItem("A truth table")
        self.data = DataControls(workspace)
        self.formula = text_box("Formula", "A function of x, or of x and y, such as sin(2x) + x²")
        self.reading, self.message = FormulaPreview(workspace), Message()
        self._mismatch, self.obstacle = Message(), Message()
        self._kind = label(kind="muted", wrap=True)
        self._intervals = QGridLayout()
        self._rows: list[tuple[QLineEdit, QLabel, QLineEdit]] = []
        self._few, self._many = RowList(self._intervals, 150), IntervalControls()
        formula = self.gallery, self.formula, self._kind, self._mismatch, self.reading
        stack(
            self,
            label("Target", "heading"),
            *formula,
            self._few,
            self._many,
            self.message,
            self.obstacle,
            self.data,
        )

        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(lambda: self._apply(finished=False))
        self.formula.textEdited.connect(lambda: self._pause.start())
        self.formula.editingFinished.connect(self._apply)
        self._many.edited.connect(self._apply)
        self.gallery.activated.connect(self._choose)
        workspace.changed.connect(self._follow)
        Watch(workspace, self, lambda: (workspace.subject, type(workspace.scene.model.recipe)), self._examine)
        workspace.refused.connect(self._refused)
        self._follow()

    @property
    def _unwritten(self) -> Target | None:
        """The target, if it is not one that can be typed. It stays while the formula's box is empty."""
        target = self._workspace.scene.target
        return None if isinstance(target, Formula) else target

    def _follow(self) -> None:
        scene = self._workspace.scene
        drawn, data = self._unwritten, data_of(scene)
        self._mismatch.say(scene.mismatch)
        kind = "rows" if scene.samples else "polygons" if isinstance(drawn, PolygonSet) else "sketch"
        self._kind.setText(f"Type a formula to replace the {kind}.")
        locked = "target" in locks.barred_controls(self._workspace.document)
        self._kind.setVisible(bool(drawn) and not data and not locked)
        self.reading.setVisible(not drawn)
        hint = drawn.text if drawn else "Type a formula, such as sin(2x)"
        if not table_of(scene):  # In an expression, A is another name than a.
            hint = hint[:1].upper() + hint[1:]
        self.formula.setPlaceholderText(data.title if data else hint)
        state = (scene.target, scene.domain)
        if state == self._shown:
            if self._refused_by not in (None, scene.model) and not self._workspace.live:
                # The network has changed, perhaps as the message advised.
                self._refused_by = None
                QTimer.singleShot(0, self, self._apply)
            return
        self._refused_by = None
        self._shown = state
        known = [(example.formula, example.domain) for example in gallery()]
        own = (scene.target.text if isinstance(scene.target, Formula) else "", scene.domain)
        self.gallery.setCurrentIndex(known.index(own) if own in known else -1)
        if isinstance(scene.target, Synthetic):
            self.gallery.setCurrentIndex(self.gallery.findData(scene.target.title))
        if len(scene.domain) > MOST_ROWS:
            self._many.show_domain(scene.names, scene.domain)
        if state == self._typed or self._workspace.refusing is self:
            return
        self._typed = None
        self.message.say()
        self.formula.setText(own[0])
        self.formula.setCursorPosition(0)
        self.reading.show_formula(scene.target)
        self._show_rows(scene.names)
        for k, ((low, _, high), interval) in enumerate(zip(self._rows, scene.domain, strict=False)):
            notation = notation_of(scene.target, k)
            low.setText(notation.write(interval[0]) or format_for_box(interval[0]))
            high.setText(notation.write(interval[1]) or format_for_box(interval[1]))
            low.setCursorPosition(0)
            high.setCursorPosition(0)

    def _examine(self) -> None:
        job = _obstacle_in_words(self._workspace.scene)
        self._workspace.worker.submit(self.obstacle.say, job, urgent=False)

    def _show_rows(self, names: tuple[str, ...]) -> None:
        """Shows a row for each input. A new one starts as a copy of the first."""
        self._few.setVisible(len(names) <= MOST_ROWS)
        self._many.setVisible(len(names) > MOST_ROWS)
        if len(names) > MOST_ROWS:
            return
        while len(self._rows) < len(names):
            row = (text_box(""), label(), text_box(""))
            for column, widget in enumerate(row):
                self._intervals.addWidget(widget, len(self._rows), column)
            for end in (0, 2):
                box = row[end]
                assert isinstance(box, QLineEdit)
                box.setText(self._rows[0][end].text() if self._rows else "")
                box.setAlignment(Qt.AlignmentFlag.AlignCenter)
                box.editingFinished.connect(self._apply)
            self.setTabOrder(self._rows[-1][2] if self._rows else self.formula, row[0])
            self.setTabOrder(row[0], row[2])
            self._rows.append(row)
        for index, (low, between, high) in enumerate(self._rows):
            for widget in (low, between, high):
                widget.setVisible(index < len(names))
            if index < len(names):
                name = self.fontMetrics().elidedText(names[index], Qt.TextElideMode.ElideMiddle, WIDEST_NAME)
                between.setText(f"≤  {name}  ≤")
                low.setAccessibleName(f"Lowest {names[index]}")
                high.setAccessibleName(f"Highest {names[index]}")

    def _apply(self, finished: bool = True) -> None:
        self._pause.stop()
        scene, field = self._workspace.scene, self.formula
        try:
            text = self.formula.text().strip()
            recipe = scene.model.recipe
            needed = recipe and not recipe.suits(None, 1) and not self._unwritten
            unchanged = isinstance(scene.target, Formula) and scene.target.text == text
            target = scene.target if unchanged else Formula(text) if text or needed else self._unwritten
            inputs = scene.inputs_for(target)
            self.reading.show_formula(target)
            self._show_rows((target or Formula("0")).names(inputs))
            domain: Domain = ()
            if inputs > MOST_ROWS:
                field = self._many.ends[self._many.ends[1].isModified()]
                domain = self._many.applied(scene.domain)
            for k, (low, _, high) in enumerate(self._rows[:inputs] if inputs <= MOST_ROWS else ()):
                ends = []
                for field in (low, high):
                    ends.append(notation_of(scene.target, k).read(field.text()))
                domain += as_domain([ends])
        except InputError as error:
            # Half a formula is no mistake while it is still being typed.
            self.message.say(*((str(error), field) if finished else ()))
            return
        self.message.say()
        self._typed = (target, domain)
        for box in self.findChildren(QLineEdit):
            box.setModified(False)
        if self._typed != self._shown:
            self._workspace.edit(scene.with_target(target, domain), self)

    def _choose(self, index: int) -> None:
        key = self.gallery.itemData(index)
        self._shown = self._typed = None
        if key == "table":
            self.table_wanted.emit()
        elif key == "polygons":
            self.pen_wanted.emit()
        elif key in SETS:
            self.data.take_set(SETS[key]())
        elif key:
            self.data.take_set(no_points(tuple(key)))
            self.brush_wanted.emit()
        else:
            self._choose_example(index)
        self._follow()

    def _choose_example(self, index: int) -> None:
        scene = self._workspace.scene
        if index >= len(gallery()):
            scene = scene if table_of(scene) else new_table().scene
        elif scene.samples:
            # A network made for rows is of no use for a curve.
            scene = default_document().scene.with_example(gallery()[index])
        else:
            scene = scene.with_example(gallery()[index])
        self._workspace.edit(scene, self)

    def _refused(self, origin: object, message: str) -> None:
        if origin is self:
            self.message.say(message, self.formula)
            self._refused_by = self._workspace.scene.model


def _obstacle_in_words(scene: Scene) -> Job:
    _ = scene.network  # A target that is refused has a message of its own.
    yield found.text if (found := obstacle_of(scene)) else ""
