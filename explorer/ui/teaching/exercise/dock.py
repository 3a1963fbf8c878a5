"""The Exercise dock: the task, the goal, and how near the network is to it."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from explorer.document.assignment import problems, titles
from explorer.document.exercise import CONTROLS, credit_rule, points_text
from explorer.ui.panels.panel import Panel
from explorer.ui.teaching.terms import LinkedProse
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.prose import TextScrollArea
from explorer.ui.widgets.rows import fill, hbox, scroll_area, stack
from explorer.ui.workspace import Workspace

if TYPE_CHECKING:
    from explorer.course.syllabus import CourseItem
    from explorer.engine.points import Mark

STEPS = 1000
MOVED = "The exercise keeps the target and domain that it was made with. Edit it to take these."


class ExercisePanel(Panel):
    id, title, role, fixed_height = "exercise", "Exercise", "text", 206
    solved = Signal()
    """The student's own network has met the goal."""

    def __init__(self, workspace: Workspace) -> None:
        from explorer.ui.teaching.exercise.judge import LiveGrader

        self.mark: Mark | None = None
        self._marks: dict[str, Mark] = {}
        """The latest of each exercise, by its key."""
        self._shown: object = None
        self._look: object = None
        self._revealed = 0
        """How often the student has asked for a hint. After the last, the first comes again."""
        self._solution = ""
        self._said: object = None
        self._own = workspace.own_scene
        self.task, self.help = LinkedProse(workspace), LinkedProse(workspace)
        for words in self.task, self.help:
            words.setStyleSheet("font-size: 14px")
        self.hint = button("", "One hint at a time", self._reveal_hint, "Show a hint")
        self.solution = name_widget(
            QPushButton(), "Show the solution", "It earns no tick. Your own work is kept."
        )
        self.next = name_widget(QPushButton("Next lesson  ›"), "Next lesson")
        self.goal, self.note = (
            name_widget(label(kind="heading", wrap=True), "Goal"),
            label(MOVED, "message", True),
        )
        self.verdict = name_widget(label(kind="figure"), "Verdict on the exercise")
        self.neurons = name_widget(label(), "Neurons used")
        self.rules = name_widget(QPushButton("Rules"), "Show the rules", "How points are given")
        self.rules.setCheckable(True)
        self.rules.clicked.connect(lambda: self._show_help())
        self.tabs = name_widget(QTabBar(expanding=False, drawBase=False), "Exercises of the assignment")
        self.total = name_widget(label(kind="title"), "Points for the assignment")
        self.bar = name_widget(QProgressBar(textVisible=False, maximum=STEPS), "Progress toward the goal")
        self.bar.setFixedHeight(8)
        self.figures = name_widget(label(wrap=True), "Result so far")
        self.faults = name_widget(label(kind="message", wrap=True), "Rules broken")
        self.for_student, self.for_lecturer, top = QWidget(), QWidget(), QHBoxLayout()
        """Rows of buttons, of which one shows, by whose copy is open."""
        self.for_assignment = QWidget()
        """A lecturer's buttons for the whole assignment."""
        top.addWidget(self.verdict, 1)
        top.addWidget(self.neurons)
        self._card = QFrame()
        self._card.setObjectName("card")
        card = QVBoxLayout(self._card)
        card.setContentsMargins(12, 4, 10, 6)
        card.setSpacing(4)
        card.addLayout(top)
        card.addWidget(self.bar)
        card.addWidget(_scroll_area(self.goal, self.figures, self.faults), 1)
        card.addWidget(self.for_student)
        card.addWidget(self.for_lecturer)
        body = QWidget()
        body.setObjectName("page")
        row = QHBoxLayout(body)
        row.setContentsMargins(16, 6, 10, 6)
        row.setSpacing(14)
        buttons = hbox(self.hint, self.solution, self.rules, None, self.for_assignment, self.next, spacing=8)
        row.addLayout(
            stack(None, (TextScrollArea(self.task, self.help), 1), self.note, buttons, spacing=3), 5
        )
        row.addWidget(self._card, 3)
        super().__init__(workspace, body)
        self.badge.setObjectName("title")
        self.locked = name_widget(label(kind="muted"), "Locked controls")
        self.locked.setContentsMargins(8, 0, 10, 0)
        self.locked.setMinimumWidth(1)
        self.total.setContentsMargins(8, 0, 10, 0)
        self._header.insertWidget(3, self.locked)
        self._header.insertWidget(4, self.total)
        self.tabs.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._header.insertWidget(2, self.tabs, 100)  # It takes the badge's room, and no more.
        judge = LiveGrader(workspace)
        judge.marked.connect(self._show_mark)
        judge.other_marked.connect(self._keep_mark)
        judge.delayed.connect(self._show_delay)
        workspace.changed.connect(self._follow)

    def show_course(self, solution: str, sequel: "CourseItem | None") -> None:
        """Offers the way on and the worked solution. A lecturer's exercise has no `solution`."""
        self._solution = solution
        self.solution.setVisible(bool(solution))
        self.next.setVisible(bool(solution))
        self._show_points()
        self.next.setText("Next lesson  ›" if sequel else "All lessons  ›")
        self.next.setToolTip(sequel.name if sequel else "")

    def _reveal_hint(self) -> None:
        self._revealed += 1
        self.rules.setChecked(False)
        self._show_help()

    def _show_help(self) -> None:
        """Shows the solution's words while its scene is on show, and otherwise what was last asked for."""
        exercise, scene = self.workspace.document.exercise, self.workspace.scene
        hints, peeking = exercise.hints if exercise else (), bool(self.workspace.own_scene)
        following, shown = (k % max(len(hints), 1) for k in (self._revealed, self._revealed - 1))
        self.hint.setVisible(bool(hints))
        self.hint.setEnabled(not peeking)
        self.hint.setText(f"Hint {following + 1} of {len(hints)}")
        self.solution.setText("Back to my work" if peeking else "Solution")
        said = "", ""
        if peeking:
            said = "Solution:", self._solution
        elif exercise and self.rules.isChecked():
            locks = f" {self.locked.text()}." if exercise.locked else ""
            said = "Rules:", credit_rule(exercise.points, exercise.partial) + locks
        elif self._revealed and hints:
            said = f"Hint {shown + 1}:", hints[shown]
        if said != self._said:
            self._said = said
            self.help.show_text(said[1], scene, said[0])

    def _follow(self) -> None:
        workspace, document = self.workspace, self.workspace.document
        if not (exercise := document.exercise):
            return
        self.badge.setText("" if document.earlier or document.later else document.title)
        self.for_assignment.setVisible(not exercise.handed_out)
        self.for_student.setVisible(exercise.handed_out)
        self.for_lecturer.setVisible(not exercise.handed_out)
        scene = document.scene
        moved = not exercise.handed_out and (scene.target, scene.domain) != (exercise.target, exercise.domain)
        self.note.setVisible(moved)
        if self._shown != (workspace.openings, exercise):
            self._shown, self._revealed = (workspace.openings, exercise), 0
            self.rules.setChecked(False)
            self.task.show_text(exercise.task, scene)
            self.goal.setText(f"Goal: {exercise.goal.text[0].lower()}{exercise.goal.text[1:]}")
            whose = "Locked" if exercise.handed_out else "Locked for students"
            self.locked.setText(f"{whose}: {', '.join(exercise.locked)}" if exercise.locked else "")
            self.locked.setToolTip("\n".join(CONTROLS[name] for name in exercise.locked))
            self._show_mark(None)
        if self._own is not workspace.own_scene:  # The last mark is that of the other network.
            self._own = workspace.own_scene
            self._show_mark(None)
        self._show_help()
        self._show_points()
        self._colour()

    def _keep_mark(self, news: tuple[str, "Mark"]) -> None:
        self._marks[news[0]] = news[1]
        self._show_points()

    def _show_points(self) -> None:
        """Shows each exercise's tab, and the points. The course's own exercises are not for points."""
        document, tabs = self.workspace.document, self.tabs
        if not (exercise := document.exercise):
            return
        each = [(one.exercise, self._marks.get(one.exercise.key)) for one in problems(document)]
        tabs.blockSignals(True)
        while tabs.count() > len(each):
            tabs.removeTab(0)
        while tabs.count() < len(each):
            tabs.addTab("")
        for index, (title, (own, mark)) in enumerate(zip(titles(document), each, strict=True)):
            name = tabs.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, 150).replace("&", "&&")
            score = "✓" if mark and mark.met else f"{mark.points if mark else 0:g}/{own.points:g}"
            text = f"{name}  {score}" if own.handed_out else f"{name}  ({own.points:g})"
            if text != tabs.tabText(index):
                tabs.setTabText(index, text)
        tabs.setCurrentIndex(len(document.earlier))
        tabs.blockSignals(False)
        earned = f"{sum(mark.points for _, mark in each if mark):g} of " if exercise.handed_out else ""
        self.total.setText(earned + points_text(sum(own.points for own, _ in each)))
        tabs.setVisible(several := len(each) > 1)
        self.locked.setVisible(not several)  # The tabs need its room, and the rules repeat it.
        for widget in self.total, self.rules:
            widget.setVisible(not self._solution)

    def _show_mark(self, mark: "Mark | None") -> None:
        from explorer.engine.marking import Grade

        if not (exercise := self.workspace.document.exercise):
            return
        self.mark, shown, most = mark, mark.grade if mark else Grade(), exercise.goal.neurons
        met, unmet = "✓ Solved", "Not yet"
        if not exercise.handed_out:
            met, unmet = "✓ Yours meets it", "Yours falls short"
        elif self.workspace.own_scene:
            met = "The solution"
        self.verdict.setText("Checking…" if not mark else met if mark.met else unmet)
        self.bar.setValue(round(STEPS * shown.progress))
        allowed = "" if most is None else f" of {most:,}"
        self.neurons.setText(
            f"Hidden neurons: {shown.neurons or 0:,}{allowed}" if shown.neurons or most else ""
        )
        homework = exercise.handed_out and not self._solution
        alone = len(problems(self.workspace.document)) == 1
        invitation = " Save the file, and hand it in." if shown.met and homework and alone else ""
        for field, text in ((self.figures, shown.result + invitation), (self.faults, " ".join(shown.faults))):
            field.setText(text)
            field.setVisible(bool(text))
        if self._earned:
            self.solved.emit()
        if mark:
            self._keep_mark((exercise.key, mark))
        self._colour()

    def _show_delay(self) -> None:
        """The last figures stay, but not their verdict."""
        self._show_mark(self.mark and replace(self.mark, grade=replace(self.mark.grade, reached=False)))
        self.verdict.setText("Checking…")

    @property
    def _earned(self) -> bool:
        return bool(self.mark and self.mark.met and not self.workspace.own_scene)

    def _colour(self) -> None:
        theme, met = self.workspace.theme, self._earned
        if self._look != (theme, met):
            self._look = theme, met
            tint = theme.series[1] if met else theme.accent
            ground = theme.fade(tint, 0.16) if met else theme.panel
            self.next.setObjectName("primary" if met else "")
            self.next.style().polish(self.next)
            self._card.setStyleSheet(
                f"#card {{ background: {ground}; border-left: 3px solid {tint}; }}"
                f"#figure {{ color: {tint if met else theme.ink}; }}"
                f"QProgressBar::chunk {{ background: {tint}; }}"
            )


def _scroll_area(*words: QWidget) -> QWidget:
    content = fill(QWidget(), *words, margins=(0, 0, 4, 0), spacing=4)
    scroller = scroll_area(content)
    scroller.setMinimumSize(160, 20)
    for widget in scroller, scroller.viewport(), content:
        widget.setAutoFillBackground(False)
    return scroller
