"""The table of the families' answers, which runs their searches and opens the row that is chosen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QHelpEvent, QKeyEvent
from PySide6.QtWidgets import QToolTip

from explorer.document import locks
from explorer.document.question import Answer
from explorer.document.scene import Scene
from explorer.figures.marks import Point
from explorer.figures.text.tables import ROW
from explorer.topics.approximation.answer_table import table_rows
from explorer.topics.approximation.answers import (
    families_for,
    is_answered,
    iter_all_answers,
    open_answer,
    with_answer,
    with_opened,
)
from explorer.ui.panels.figure import FigurePanel, ViewPanel
from explorer.ui.widgets.buttons import option
from explorer.ui.widgets.drawing_view import DrawingView
from explorer.ui.widgets.watch import Watch
from explorer.ui.widgets.while_shown import WhileShown
from explorer.ui.workspace import Workspace
from explorer.work import Work

KEY = "search"
HINT = "Click a row, or press the arrow keys, to open its network"
WAYS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class AnswersPanel(ViewPanel):
    id = "families"

    def __init__(self, workspace: Workspace) -> None:
        self._searching = False
        self._stopped = False
        """Whether the search for this question was ended, and so must not start again by itself."""
        self.view = DrawingView()
        super().__init__(workspace, self.view)
        self.view.setMinimumSize(200, 100)
        self.view.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.view.setAccessibleDescription(HINT)
        self.view.clicked.connect(lambda point: _open_answer(workspace, self._row_at(point)))
        self.switch = option("Stop", "Stop or resume the search")
        self.switch.setCheckable(False)
        self.switch.clicked.connect(lambda: self.stop() if self._searching else self.start())
        self._header.insertWidget(3, self.switch)
        self._watch = Watch(workspace, self, self._asked, self._outdate)
        self._watch.accept()
        workspace.leaving.connect(self.stop)
        WhileShown(workspace, self, self._follow)

    def start(self) -> None:
        """Searches in the families that have no final answer yet."""
        workspace = self.workspace
        self.stop()
        if workspace.scene.training.question and workspace.permits("constructions"):
            self._searching, self._stopped = True, False
            work = _search(workspace.scene, partial(workspace.tasks.report, self._keep))
            ended = partial(self._end, self._asked())
            workspace.tasks.run("Searching for fewer neurons", work, ended, key=KEY, cancelled=ended)
            self._show_switch()

    def stop(self) -> None:
        self.workspace.tasks.cancel(KEY)
        self._searching, self._stopped = False, True
        self._show_switch()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            answer = self._row_at(self.view.to_pixels.inverted()[0].map(QPointF(event.pos())))
            QToolTip.showText(event.globalPos(), f"{answer.note}\n{HINT}" if answer else HINT, self.view)
            return True
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent) and event.key() in WAYS:
            self._step(WAYS[Qt.Key(event.key())])
            return True
        return super().eventFilter(watched, event)

    def _asked(self) -> object:
        question = self.workspace.scene.training.question
        return self.workspace.subject, question and question.tolerance

    def _outdate(self) -> None:
        self.stop()
        self._stopped = False

    def _follow(self) -> None:
        """Starts on a new question by itself, once the gesture that asked it is over."""
        workspace, question = self.workspace, self.workspace.scene.training.question
        free = "constructions" not in locks.barred_controls(workspace.document)
        idle = not (self._searching or self._stopped or workspace.live)
        if question and not question.answers and free and idle:
            self.start()
        self._show_switch()

    def _show_switch(self) -> None:
        self.switch.setText("Stop" if self._searching else "Go on searching")
        self.switch.setVisible(not is_answered(self.workspace.scene))

    def _keep(self, answer: Answer) -> None:
        self.workspace.add_results(with_answer(self.workspace.scene, answer))

    def _end(self, asked: object, _: object = None) -> None:
        if asked == self._asked() and not self.workspace.tasks.busy(KEY):
            self.stop()

    def _row_at(self, point: QPointF) -> Answer | None:
        scene = self.result and self.result.request.scene
        rows = list(table_rows(scene).values()) if scene else []
        return rows[index] if 0 <= (index := int(point.y() // ROW) - 1) < len(rows) else None

    def _step(self, way: int) -> None:
        scene, question = self.workspace.scene, self.workspace.scene.training.question
        if found := [each for each in question.answers if each.model] if question else []:
            own = open_answer(scene)
            _open_answer(self.workspace, found[(found.index(own) + way) % len(found) if own else 0])


def _search(scene: Scene, report: Callable[[Answer], None]) -> Work[None]:
    done = 0
    for answer in iter_all_answers(scene):
        if answer:
            report(answer)
            done += answer.final
        yield done / len(families_for(len(scene.domain)))


class LayersPanel(FigurePanel):
    id = "layers"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view.setAccessibleDescription("Click a dot to open its network")
        self.view.chosen.connect(self._open)

    def _open(self, row: Point) -> None:
        if shown := self.result and self.result.request.scene.training.question:
            _open_answer(self.workspace, shown.answers[int(row[0])])


def _open_answer(workspace: Workspace, answer: Answer | None) -> None:
    # The figure may be older than the scene.
    question = workspace.scene.training.question
    if answer and question and (now := question.answer(answer.family)) and now.model:
        workspace.edit(with_opened(workspace.scene, answer.family), by="constructions")
