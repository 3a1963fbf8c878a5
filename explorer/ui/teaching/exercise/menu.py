"""The exercises' commands: making one, handing it out, and marking what comes back."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox

from explorer.course.exercises import (
    BundledExercise,
    build_problem,
    build_solution,
    exercises,
    lecturers_copy,
)
from explorer.document import assignment
from explorer.document.document import Document, Problem, blank_document, for_students
from explorer.document.exercise import USUAL_PARTIAL, Exercise, Goal, GoalKind
from explorer.document.scene import Scene
from explorer.engine.worker import Job
from explorer.errors import InputError
from explorer.topics.registry import VIEWS, main_view
from explorer.ui.commands import Command, Entry, Submenu, popup
from explorer.ui.panels.diagram import DiagramPanel
from explorer.ui.shell.files import KIND
from explorer.ui.shell.layout import LayoutRequest
from explorer.ui.shell.shell import Shell
from explorer.ui.teaching.exercise.dock import ExercisePanel
from explorer.ui.teaching.lessons.guide import Guide
from explorer.ui.widgets.buttons import button
from explorer.ui.widgets.controls import finish_typing
from explorer.ui.widgets.rows import row_of, stack


class Exercises(QObject):
    def __init__(self, window: Shell, guide: Guide) -> None:
        super().__init__(window)
        self._window, self._workspace, self._guide = window, window.workspace, guide
        self._shown = False
        window.when_built(ExercisePanel, self._add_buttons)
        self._workspace.opened.connect(lambda: self._follow(opened=True))
        self._workspace.changed.connect(self._follow)

        def any_kind() -> bool:
            return self._exercise is not None

        def own() -> bool:
            return any_kind() and not self._solving

        def has_earlier() -> bool:
            return own() and bool(self._workspace.document.earlier)

        def has_later() -> bool:
            return own() and bool(self._workspace.document.later)

        def trusted() -> bool:
            """A students' copy that came from a file may have had its goal changed."""
            return own() or (any_kind() and not window.files.path)

        self.commands: list[Entry] = [
            Command("Make an e&xercise…", "", self.make, lambda: not self._solving),
            Command("Remo&ve the exercise", "", partial(self._edit, assignment.remove), own),
            Submenu("A&dd an exercise", self._iter_additions),
            Command("Move the exercise earlier", "", partial(self._move, -1), has_earlier),
            Command("Move the exercise later", "", partial(self._move, 1), has_later),
            Command("Save a copy &for students…", "", self.hand_out, own),
            Command("&Mark a class…", "", self.mark, trusted),
            Command("Export for &Gradescope…", "", self.export_autograder, trusted),
            None,
            Command("Sh&ow the exercise", "", self.show, any_kind),
            Command("Start aga&in", "", self.start_again, lambda: self._solving),
        ]

    @property
    def _exercise(self) -> Exercise | None:
        return self._workspace.document.exercise

    @property
    def _solving(self) -> bool:
        return bool(self._exercise and self._exercise.handed_out)

    @property
    def _bundled(self) -> BundledExercise | None:
        item = self._guide.item
        return item.source if item and isinstance(item.source, BundledExercise) else None

    def show(self) -> None:
        """Shows the exercise in the place of any lesson, since there is room for only one text."""
        exercise, scene, self._shown = self._exercise, self._workspace.scene, True
        assert exercise
        if self._window.guided:
            self._guide.reader.leave()
        solution = self._bundled.script.solution.text.strip() if self._bundled else ""
        self._window.panel(ExercisePanel).show_course(solution, self._guide.reader.sequel)
        usual = ("network", "table", main_view(scene))
        step = exercise.panels or usual, exercise.controls or ("parameters",)
        self._window.docks.ask(LayoutRequest(step=step), ExercisePanel.id)

    def _follow(self, opened: bool = False) -> None:
        """The panel comes and goes with the exercise, and gives way to a lesson."""
        wanted, docks = bool(self._exercise) and not self._window.guided, self._window.docks
        shown, self._shown = self._shown and not opened, wanted
        if opened:
            self._workspace.tasks.cancel("solution")
        if wanted and not shown:
            self.show()
        elif not wanted and docks.text == ExercisePanel.id:
            docks.ask(LayoutRequest(), text="")

    def _add_buttons(self, panel: ExercisePanel) -> None:
        student = (
            button("Start again", "Back to the start. Undo brings your work back.", self.start_again),
            button("Save to hand in…", "Choose a name, and hand in that file", self._window.files.save_as),
        )
        lecturer = (
            button("Edit…", "Change the task, the goal or the locks", self.make),
            button("Save for students…", "A copy that leaves out your network and steps", self.hand_out),
            button("Mark a class…", "Mark a zip or a folder into your gradebook", self.mark),
        )
        more = button("Add an exercise  ▾", "An assignment holds several in one file", lambda: offer_more())
        more.setAccessibleName("Add an exercise")

        def offer_more() -> None:
            popup(panel, self._workspace, self._iter_additions(), more.mapToGlobal(more.rect().bottomLeft()))

        autograder = button("Export for Gradescope…", "An autograder, as a zip", self.export_autograder)
        stack(panel.for_assignment, row_of(more, autograder))
        panel.tabs.currentChanged.connect(lambda index: self._edit(partial(assignment.go_to, index=index)))
        stack(panel.for_student, row_of(*student))
        stack(panel.for_lecturer, row_of(*lecturer))
        panel.solution.clicked.connect(self._toggle_solution)
        panel.next.clicked.connect(self._guide.continue_course)
        panel.solved.connect(self._tick)

    def _edit(self, edit: Callable[[Document], Document]) -> None:
        finish_typing()
        try:
            self._workspace.edit_assignment(edit)
        except InputError as error:
            self._window.show_error(str(error))

    def _move(self, by: int) -> None:
        self._edit(lambda document: assignment.move(document, len(document.earlier) + by))

    def _iter_additions(self) -> Iterator[Entry]:
        tasks = self._workspace.tasks

        def copy() -> None:
            document = self._workspace.document
            self._add([assignment.problems(document)[len(document.earlier)]])

        def read(path: Path) -> None:
            tasks.run_file(lambda: assignment.problems(lecturers_copy(str(path))), self._add)

        def build(one: BundledExercise) -> None:
            tasks.run(f"Preparing “{one.title}”", build_problem(one), lambda made: self._add([made]))

        yield Command("From a &file…", "", partial(self._window.files.ask_which, "Add exercises", KIND, read))
        yield Command("A &copy of this one", "", copy, lambda: bool(self._exercise) and not self._solving)
        yield None
        for one in exercises():
            yield Command(one.title, "", partial(build, one))

    def _add(self, new: Sequence[Problem]) -> None:
        """Adds to the lecturer's assignment, or else starts one."""
        if self._exercise and not self._solving:
            self._edit(partial(assignment.add, new=new))
        else:
            self._window.files.new(blank_document(), partial(self._edit, partial(assignment.add, new=new)))

    def export_autograder(self) -> None:
        from explorer.course.gradescope import write_autograder

        window, document = self._window, self._workspace.document

        def write(path: Path) -> None:
            news = f"Saved {path}. Upload it as the autograder of a programming assignment."
            window.workspace.tasks.run_file(
                partial(write_autograder, document, path), lambda _: window.banner.show_info(news)
            )

        window.files.ask_where(
            "Export for Gradescope", "Zip archives (*.zip)", f"{self._stem}-autograder.zip", write
        )

    def _toggle_solution(self) -> None:
        workspace = self._workspace

        def show(solution: Scene) -> None:
            workspace.leaving.emit()
            workspace.show_solution(solution)

        finish_typing()
        workspace.leaving.emit()
        if workspace.own_scene:
            workspace.hide_solution()
        elif self._bundled:
            workspace.tasks.cancel("solution")
            workspace.tasks.run(
                "Working out the solution", build_solution(self._bundled), show, key="solution"
            )

    def _tick(self) -> None:
        if self._bundled and self._guide.item:
            self._guide.reader.ticks.add(self._guide.item.key, 0)

    def make(self) -> None:
        finish_typing()
        self._workspace.leaving.emit()
        scene, old = self._workspace.scene, self._exercise
        if not old or (old.target, old.domain) == (scene.target, scene.domain):
            self._suggest()
            return
        # Students may hold copies already, so new wording must not change what they are marked against.
        text = "The exercise was made with another target or domain than the window has now."
        box = QMessageBox(QMessageBox.Icon.Question, "Edit the exercise", text, parent=self._window)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        keep = box.addButton("Keep the exercise’s", QMessageBox.ButtonRole.AcceptRole)
        keep.clicked.connect(lambda: self._reword(old))
        box.addButton("Take the window’s", QMessageBox.ButtonRole.ActionRole).clicked.connect(self._suggest)
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.setDefaultButton(keep)
        box.open()

    def _suggest(self) -> None:
        self._workspace.worker.submit(self._ask, _suggestion_job(self._workspace.scene))

    def _reword(self, exercise: Exercise) -> None:
        from explorer.ui.teaching.exercise.form import ExerciseForm

        form = ExerciseForm(self._window, self._workspace, exercise, {exercise.goal.kind: exercise.goal})
        form.keep_start()
        form.made.connect(self._set)
        form.open()

    def start_again(self) -> None:
        self._workspace.leaving.emit()
        self._workspace.start_again()
        self._window.panel(DiagramPanel).view.fit()
        self._window.show_status("Back at the start. Undo brings your work back.")

    def hand_out(self) -> None:
        from explorer import api

        window, copy = self._window, assignment.go_to(for_students(self._workspace.document), 0)

        def write(path: Path) -> None:
            if window.files.path and path.resolve() == window.files.path.resolve():
                window.show_error("That is your own copy, with the solution. Choose another name.")
            else:
                window.workspace.tasks.run_file(
                    partial(api.save, copy, path), lambda _: window.show_status(f"Saved {path}")
                )

        window.files.ask_where("Save a copy for students", KIND, f"{self._stem}-students.nnx", write)

    def mark(self) -> None:
        from explorer.ui.teaching.exercise.class_marking import MarkingForm

        MarkingForm(self._window).open()

    @property
    def _stem(self) -> str:
        path = self._window.files.path
        return path.stem if path else "exercise"

    def _ask(self, outcome: tuple[Scene, dict[GoalKind, Goal] | str]) -> None:
        from explorer.engine.exercise_authoring import suggested_locks
        from explorer.ui.teaching.exercise.form import ExerciseForm

        (scene, goals), window = outcome, self._window
        if scene.target != self._workspace.scene.target or self._solving:
            return
        if isinstance(goals, str):
            window.show_error(goals)
            return
        assert scene.target
        draft = Exercise("", next(iter(goals.values())), scene.target, scene.domain)
        draft = replace(draft, locked=suggested_locks(scene), partial=USUAL_PARTIAL)
        if old := self._exercise:
            fits = (
                len(old.domain) == len(scene.domain)
                and old.goal.kind in goals
                and not (old.goal.points and scene.samples)
            )
            kept = replace(draft, task=old.task, hints=old.hints, locked=old.locked, hidden=old.hidden)
            kept = replace(kept, points=old.points, partial=old.partial, key=old.key)
            draft = replace(kept, goal=old.goal, start=old.start) if fits else kept
        form = ExerciseForm(window, self._workspace, draft, goals)
        form.made.connect(self._keep)
        form.open()

    def _set(self, exercise: Exercise, title: str) -> None:
        self._workspace.set_exercise(exercise, title=title)

    def _keep(self, exercise: Exercise, title: str) -> None:
        """Students get the figures on show, a plot of the target, and the docks for what they may do."""
        start = for_students(replace(self._workspace.document, exercise=exercise)).scene
        figures = (name for name in VIEWS if self._window.docks.is_in_front(name))
        # The lecturer's results stay behind, and their panels would be empty.
        views = [name for name in figures if name != "network" and VIEWS[name].applies(start)]
        if not {"2d", "3d"} & set(views):
            views.insert(0, main_view(start))
        barred = {*exercise.locked, *exercise.hidden}
        if "constructions" in barred and "proof" in views:
            views.remove("proof")  # Students would see only its locked button.
        docks = ["parameters"] if "training" in barred else ["parameters", "training"]
        panels = tuple(dict.fromkeys(["network", *views]))[:4]
        controls = tuple(reversed(docks) if "weights" in barred else docks)
        if (old := self._exercise) and (old.target, {*old.locked, *old.hidden}) == (exercise.target, barred):
            controls = old.controls  # One of the app's exercises may need a topic's own dock.
        self._set(replace(exercise, panels=panels, controls=controls), title)
        if self._window.guided:
            self._window.show_status("The exercise is made. It shows once you close the lesson.")
        else:
            self.show()


def _suggestion_job(scene: Scene) -> Job:
    from explorer.engine.exercise_authoring import suggest_goals

    try:
        yield scene, (yield from suggest_goals(scene))
    except InputError as error:
        yield scene, str(error)
