"""The docks of the 2-D plot and the 3-D plot."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from textwrap import fill
from time import monotonic
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QToolButton, QToolTip

from explorer.arrays import Domain
from explorer.document.points import paintable_data, takes_paint
from explorer.document.polygons import polygons_of, start_drawing
from explorer.document.scene import Scene
from explorer.engine.jobs import Result
from explorer.engine.plots import readout_job
from explorer.errors import InputError
from explorer.figures.marks import Handle, Point
from explorer.figures.ticks import short
from explorer.targets.data import notation_of
from explorer.ui.commands import Command, Entry
from explorer.ui.panels.figure import ViewPanel, share_camera
from explorer.ui.plot2d import pen
from explorer.ui.plot2d.brush import Brush, ClassBox
from explorer.ui.plot2d.tools import HandleDrag, PlotGesture, ProbeDrag, Stroke
from explorer.ui.plot2d.view import PlotView
from explorer.ui.plot3d import SpaceView
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.locks import Lock
from explorer.ui.widgets.validated_edit import ValidatedEdit
from explorer.ui.workspace import Workspace


class _PlotPanel(ViewPanel):
    """A plot over the inputs: hovering reads out values, and a click lights a tower."""

    def __init__(self, workspace: Workspace, body: PlotView | SpaceView) -> None:
        super().__init__(workspace, body)
        self._hovering: Point | None = None
        self._before_click: tuple[float, dict[str, Any]] = -inf, {}
        self.readout = name_widget(label(kind="readout"), f"{self.title} readout")
        self.readout.setParent(body)
        self.readout.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.readout.hide()
        body.hovered.connect(self._hover)
        body.chosen.connect(self._choose)
        body.double_clicked.connect(self._undo_click)

    def add_switch(self, picture: str, name: str, act: Callable[[], object]) -> QToolButton:
        button = self.add_button(picture, name, act)
        button.setCheckable(True)
        button.setObjectName("tool")
        return button

    def menu_entries(self) -> list[Entry]:
        workspace = self.workspace

        def switch(name: str, text: str) -> Command:
            on: bool = getattr(workspace.scene.view, name)
            return Command(text, "", lambda: workspace.set_view(False, **{name: not on}), checked=lambda: on)

        shown = [switch("show_target", "Show the target"), switch("show_residual", "Show the residual")]
        return [
            *shown[: 2 if workspace.scene.function else 1 if workspace.scene.target else 0],
            None,
            *super().menu_entries(),
        ]

    def _hover(self, point: Point | None) -> None:
        inputs = len(self.workspace.scene.axes)
        self._hovering = point[:inputs] if point and len(point) >= inputs else None
        if self._hovering:
            self.workspace.worker.submit(self._read_out, readout_job(self.request(), self._hovering))
        else:
            self.readout.hide()
            self.workspace.pointed.emit(frozenset())

    def _receive(self, result: Result) -> None:
        super()._receive(result)
        self.workspace.plotted.emit(result.request)
        if self._hovering:  # The network may have changed under a mouse that stands still.
            self._hover(self._hovering)

    def _read_out(self, result: Result) -> None:
        point, values = result.value
        scene = result.request.scene
        target = None if scene.plane else scene.target
        parts = [
            f"{name} = " + (notation_of(target, k).write(x, high - low) or short(x, _digits(x, high - low)))
            for name, k, x, (low, high) in zip(scene.axis_names, scene.axes, point, scene.window, strict=True)
        ]
        parts += [f"{name} = {short(value, 4)}" for name, value in values.items()]
        words, active = result.detail
        if self._hovering:
            self.workspace.pointed.emit(active)
        parts += words
        self.readout.setText("\n".join(parts))
        self.readout.adjustSize()
        self._place_readout(aside=bool(words))
        self.readout.setVisible(bool(self._hovering))

    def _place_readout(self, aside: bool) -> None:
        """Beside the mouse, or `aside` in the furthest corner, so as not to hide the hovered region."""
        mouse, room = self.body.mapFromGlobal(QCursor.pos()), self.body.size() - self.readout.size()
        x, y = mouse.x() + 16, min(mouse.y() + 16, room.height())
        if aside:
            x = 0 if 2 * mouse.x() > self.body.width() else room.width()
            y = 0 if 2 * mouse.y() > self.body.height() else room.height()
        elif x >= room.width():
            x = mouse.x() - 16 - self.readout.width()
        self.readout.move(max(x, 0), max(y, 0))

    def _choose(self, row: Point) -> None:
        """Puts the probe on a row, or takes it away if it is there already."""
        self._click(probe=None if row == self.workspace.scene.view.probe else row)

    def _pick(self, point: Point | None) -> None:
        """Lights the tower at a point. A click on the lit one, or beside all towers, lights none."""
        scene, recipe = self.workspace.scene, self.workspace.scene.model.towers
        point, lit = point and scene.to_inputs(point), scene.view.picked
        inside = point and all(low <= x <= high for x, (low, high) in zip(point, scene.domain, strict=True))
        again = (
            recipe and point and lit and recipe.cell(point, scene.domain) == recipe.cell(lit, scene.domain)
        )
        self._click(picked=point if inside and not again else None)

    def _click(self, **changes: Any) -> None:
        self._before_click = monotonic(), {name: getattr(self.workspace.scene.view, name) for name in changes}
        self.workspace.set_view(**changes)

    def _undo_click(self) -> None:
        """Takes back the first click of a double click, which should only reset the view."""
        when, view = self._before_click
        if monotonic() - when < 2e-3 * QApplication.doubleClickInterval():
            self.workspace.set_view(**view)


def _digits(value: float, span: float) -> int:
    """Returns enough digits to tell neighbouring pixels apart."""
    return 2 + len(str(int(min(abs(value) / span, 1e12) * 10)))


def _share_inputs(one: Scene, other: Scene) -> bool:
    """Whether the two are plotted over the same inputs."""
    return (one.domain, one.axes, one.plane) == (other.domain, other.axes, other.plane)


class Plot2DPanel(_PlotPanel):
    id = "2d"
    said = Signal(str)
    """How a tool is used, or why it refused, for the status bar."""

    def __init__(self, workspace: Workspace) -> None:
        self.view = PlotView()
        super().__init__(workspace, self.view)
        self.add_button("fit-to-screen-outline", "Show the whole domain", lambda: self._zoom(None))
        self.view.zoomed.connect(self._zoom)
        self.view.picked.connect(self._pick)
        self._gesture: PlotGesture | None = None
        self._pencil = self._add_tool("pencil-outline", "Sketch the target")
        self._eraser = self._add_tool("eraser", "Erase points")
        self._brush = self._add_tool("scatter-plot", "Paint points")
        self._pen = self._add_tool("polygon-corners", "Draw polygons")
        self._tools = self._pencil, self._eraser, self._brush, self._pen
        self._probe = self.add_switch("crosshairs", "Probe", self._take_probe)
        self._classes = ClassBox(workspace)
        self._header.insertWidget(3, self._classes)
        self.view.grip, self.view.nudge, self.view.pull = self._grip, self._nudge, self._pull
        self.view.remove, self.view.tool_key = self._remove, self._press_key
        self.view.dragged.connect(lambda _, point: self._drag(point))
        self.view.dropped.connect(workspace.end_gesture)
        workspace.changed.connect(self._follow)
        workspace.changed.connect(self._follow_tools)

    def _add_tool(self, picture: str, name: str) -> QToolButton:
        tool: QToolButton = self.add_switch(picture, name, lambda: self._select_tool(tool))
        Lock(self.workspace, tool, "target")
        return tool

    def _hover(self, point: Point | None) -> None:
        super()._hover(None if self.view.tether else point)  # The readout would hide the outline.

    def _take_probe(self) -> None:
        scene = self.workspace.scene
        self.view.setFocus()
        middle = scene.to_inputs([low / 2 + high / 2 for low, high in scene.window])
        self.workspace.set_view(probe=middle if self._probe.isChecked() else None)

    def take_brush(self) -> None:
        self._brush.setChecked(True)
        self._select_tool(self._brush)

    def take_pen(self) -> None:
        self._pen.setChecked(True)
        self._select_tool(self._pen)

    def _select_tool(self, tool: QToolButton) -> None:
        for other in self._tools:
            other.setChecked(other is tool and tool.isChecked())
        scene = self.workspace.scene
        if self._brush.isChecked() and not scene.samples:
            # Now, since the plot is laid out anew for points, which must not happen under a stroke.
            self.workspace.edit(scene.with_target(paintable_data(scene), scene.domain), self)
        if self._pen.isChecked():
            self.workspace.edit(start_drawing(scene), self)
            self.view.setFocus()
            self.said.emit(pen.HINT)
        self.workspace.set_view(probe=None, show_target=True)

    def _follow_tools(self) -> None:
        scene = self.workspace.scene
        drawable = len(scene.domain) == 1 and scene.outputs <= 1 and not (scene.mismatch or scene.samples)
        self._pencil.setEnabled(drawable and (not scene.target or scene.target.outputs == 1))
        hint = "" if drawable else ": for a curve with one output"
        self._pencil.setToolTip("Sketch the target" + hint)
        self._probe.setChecked(bool(scene.view.probe))
        data = paintable_data(scene)
        self._brush.setEnabled(bool(data and takes_paint(data)))
        self._eraser.setEnabled(bool(data and scene.samples))
        self._pencil.setVisible(not scene.samples and len(scene.domain) != 2)
        drawn = polygons_of(scene)
        self._pen.setVisible(bool(drawn) or (not scene.samples and len(scene.domain) == 2))
        self._pen.setChecked(self._pen.isChecked() and bool(drawn))
        self.view.tether = (
            drawn.unfinished[-1] if drawn and drawn.unfinished and self._pen.isChecked() else None
        )
        for tool in (self._brush, self._eraser):
            tool.setVisible(tool.isEnabled())
        self._brush.setChecked(self._brush.isChecked() and bool(scene.samples))
        for tool in self._tools:
            # The pen is aimed with the probe.
            tool.setChecked(
                tool.isChecked() and tool.isEnabled() and (tool is self._pen or not scene.view.probe)
            )
        self._classes.offer(data.classes if data and self._brush.isChecked() else ())
        self.view.painting = self._brush.isChecked() or self._eraser.isChecked()
        held = any(tool.isChecked() for tool in (*self._tools, self._probe))
        self.view.tool_cursor = Qt.CursorShape.CrossCursor if held else Qt.CursorShape.ArrowCursor

    def _grip(self, plot: int, point: Point, handle: Handle | None) -> bool:
        workspace, self._gesture = self.workspace, None
        if not (self.result and _share_inputs(self.result.request.scene, workspace.scene)):
            return False
        if self._pencil.isChecked():
            self._gesture = Stroke(workspace) if plot == 0 else None
        elif self.view.painting:
            chosen = max(self._classes.currentIndex(), 0) if self._brush.isChecked() else None
            self._gesture = Brush(workspace, self.view.frames[0].gain, chosen) if plot == 0 else None
        elif self._pen.isChecked() and (not handle or self.view.tether):
            workspace.set_view(probe=None)
            self._gesture = pen.CornerPress(workspace, self.view.frames[plot].gain)
        elif handle and (pull := self._start_handle_drag(handle, point)):
            self._gesture = pull
        elif self._probe.isChecked():
            self._gesture = ProbeDrag(workspace)
        return self._gesture is not None

    @property
    def _is_current(self) -> bool:
        """Whether the picture, and so its handles, are of the present network and polygons."""
        now, shown = self.workspace.scene.plotted, self.result and self.result.request.scene
        return bool(shown and (shown.model, polygons_of(shown)) == (now.model, polygons_of(now)))

    def _start_handle_drag(self, handle: Handle, start: Point) -> HandleDrag | None:
        """Returns a drag of the handle, or None if the picture is of an earlier network."""
        workspace = self.workspace
        if not self._is_current:
            return None
        validated = None if handle.along is None else ValidatedEdit(workspace, lambda: self.view.is_dragging)
        return HandleDrag(workspace, handle, start, validated)

    def _pull(self, handle: Handle, to: Point) -> None:
        if not self.view.is_dragging and (pull := self._start_handle_drag(handle, handle.at)):
            self._gesture = pull
            self._drag(to)
            self.workspace.end_gesture()

    def _drag(self, point: Point) -> None:
        assert self._gesture
        with self._telling():
            self._gesture.move(point)

    def _remove(self, handle: Handle) -> None:
        if handle.removed and self._is_current and not self.view.is_dragging:
            with self._telling():
                self.workspace.edit(handle.removed(self.workspace.scene), self)

    def _press_key(self, key: int) -> bool:
        with self._telling():
            usable = self._pen.isChecked() and self.view.frames and not self.view.is_dragging
            return bool(usable) and pen.press_key(self.workspace, key, self.view.frames[0].gain)
        return True

    @contextmanager
    def _telling(self) -> Iterator[None]:
        """Says why an edit is refused, and what can be done with a polygon that has just been closed."""
        before = polygons_of(self.workspace.scene)
        try:
            yield
        except InputError as error:
            self.said.emit(str(error))
            if self.view.underMouse():
                QToolTip.showText(QCursor.pos(), fill(str(error), 60), self)
        else:
            if before and (after := polygons_of(self.workspace.scene)) and after != before:
                QToolTip.hideText()
                self.said.emit(pen.HINT if after.unfinished else pen.CLOSED_HINT)

    def _nudge(self, shifts: Point) -> bool:
        scene = self.workspace.scene
        aimed = self._pen.isChecked() or bool(scene.on_slice(scene.view.probe))
        return aimed and ProbeDrag(self.workspace).nudge(shifts)

    def show_result(self, result: Result) -> None:
        self._follow(result)
        super().show_result(result)

    def _follow(self, result: Result | None = None) -> None:
        """Pans the last picture at once, unless it is of another domain."""
        scene, shown = self.workspace.scene, result or self.result
        if shown and not _share_inputs(shown.request.scene, scene):
            scene = shown.request.scene
        self.view.set_window(scene.window, scene.extent)

    def _zoom(self, window: Domain | None) -> None:
        if self.result and _share_inputs(self.result.request.scene, self.workspace.scene):
            self.workspace.set_view(live=window is not None, window=window)


class Plot3DPanel(_PlotPanel):
    id = "3d"
    show_delay_ms = 20  # Starting OpenGL would hold up the flat figures.

    def __init__(self, workspace: Workspace) -> None:
        self.view = SpaceView()
        super().__init__(workspace, self.view)
        self.add_button("fit-to-screen-outline", "Reset the camera", self.view.reset)
        share_camera(workspace, self.view)
        self.view.picked.connect(lambda x, y: self._pick((x, y)))
        self._before = self.add_switch("sigma", "Show the neuron before its activation", self._toggle_before)
        workspace.changed.connect(self._follow)

    def _toggle_before(self) -> None:
        self.workspace.set_view(before_activation=self._before.isChecked())

    def _follow(self) -> None:
        view = self.workspace.scene.view
        self._before.setChecked(view.before_activation)
        self._before.setVisible(sum(stop - start for start, stop in view.selected) == 1)
