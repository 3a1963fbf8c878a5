"""What a drag on the 2-D plot does, besides panning. Each gesture takes the points that it passes."""

from typing import Protocol

from explorer.figures.marks import Handle, Point
from explorer.targets.sketch import Sketch
from explorer.ui.widgets.validated_edit import ValidatedEdit
from explorer.ui.workspace import Workspace


class PlotGesture(Protocol):
    def move(self, point: Point) -> None:
        """Goes on to a point. Raises InputError if it cannot go there."""


class HandleDrag:
    """Drags a handle, which keeps its distance from the pointer. A `validated` edit may be refused."""

    def __init__(
        self, workspace: Workspace, handle: Handle, start: Point, validated: ValidatedEdit | None
    ) -> None:
        self._workspace, self._scene, self._handle, self._start = workspace, workspace.scene, handle, start
        self._moved, self._validated = False, validated

    def move(self, point: Point) -> None:
        # A mere click must not drop a recipe.
        self._moved |= point != self._start
        if self._moved:
            # Three digits are all that a hand can mean, and they keep the weights readable.
            ways = zip(self._handle.at, point, self._start, strict=True)
            to = tuple(at + float(f"{x - start:.3g}") for at, x, start in ways)
            scene = self._handle.dragged(self._scene, to)
            if self._validated:
                self._validated.ask(scene)
            else:
                self._workspace.edit(scene, self, live=True)


class ProbeDrag:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def move(self, point: Point) -> None:
        scene = self._workspace.scene
        inside = [min(max(x, low), high) for x, (low, high) in zip(point, scene.window, strict=False)]
        self._workspace.set_view(live=True, probe=scene.to_inputs(inside))

    def nudge(self, shifts: Point) -> bool:
        """Moves the probe by shares of the window, from its middle if there is no probe yet."""
        scene = self._workspace.scene
        start = scene.on_slice(scene.view.probe) or [(low + high) / 2 for low, high in scene.window]
        steps = zip(start, shifts, scene.window, strict=False)
        self.move(tuple(x + shift * (high - low) for x, shift, (low, high) in steps))
        self._workspace.end_gesture()
        return True


class Stroke:
    """Draws over the target."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._sketch = Sketch.tracing(workspace.scene.function, workspace.scene.domain[0])
        self._last: Point | None = None

    def move(self, point: Point) -> None:
        scene = self._workspace.scene
        (low, high), (x, y), recipe = scene.window[0], point, scene.model.towers
        point = min(max(x, low), high), min(max(y, 0), 1) if recipe and recipe.sigmoid_output else y
        if self._last and point != self._last:
            self._sketch = self._sketch.stroked(self._last, point)
            self._workspace.edit(scene.with_target(self._sketch, scene.domain), self, live=True)
        self._last = point
