"""What a press on the canvas can start. Each gesture is a small object that lives until the release."""

import numpy as np
from PySide6.QtCore import Qt

from explorer.arrays import Floats, Ints
from explorer.document import wiring
from explorer.document.arrangement import (
    COLLAPSED_ROWS,
    ROW,
    CanvasPoint,
    covers_others,
    members,
    move_parts,
    row_at,
)
from explorer.document.id_runs import among
from explorer.document.model import Part
from explorer.errors import InputError
from explorer.figures.diagram.layout import HALF, DiagramNode, Wire, box
from explorer.figures.marks import Curve, Mark, Polygons, Text
from explorer.figures.ticks import short
from explorer.ui.editor.view import DiagramView

ALIGN = 6
"""A dragged part that comes this near to another's row or column falls into line."""


def ids_of(canvas: DiagramView, owner: DiagramNode | Part) -> Ints:
    return owner.ids if isinstance(owner, DiagramNode) else members(canvas.scene, owner)


def outline(left: float, top: float, right: float, bottom: float) -> Floats:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])


def halo(owner: DiagramNode | Part, colour: str, pitch: float = ROW) -> Curve:
    (x, y), reach = owner.at, HALF + 3
    sides = (
        (x - reach, y - reach, x + reach, y + reach) if isinstance(owner, DiagramNode) else box(owner, pitch)
    )
    return Curve(outline(*sides), colour, 1.5)


def step_for(value: float) -> float:
    """A round step, from 1% to 10% of the value."""
    return float(10 ** np.floor(np.log10(max(abs(value), 1)) - 1))


class EditorGesture:
    cursor = Qt.CursorShape.ArrowCursor

    def __init__(self, canvas: DiagramView) -> None:
        self.canvas, self.adding = canvas, False

    def press(self, adding: bool) -> None:
        self.adding = adding

    def click(self) -> None:
        """Called when the button comes up where it went down."""

    def move(self, point: CanvasPoint) -> None:
        pass

    def finish(self, point: CanvasPoint) -> None:
        pass

    def cancel(self) -> None:
        pass

    def marks(self) -> list[Mark]:
        return []

    def hints(self) -> list[Mark]:
        """What to show while the pointer hovers where this would start."""
        return []


class RubberBandGesture(EditorGesture):
    def __init__(self, canvas: DiagramView, point: CanvasPoint) -> None:
        super().__init__(canvas)
        self.corners = np.array([point, point])

    def click(self) -> None:
        if not self.adding:
            self.canvas.select([])

    def move(self, point: CanvasPoint) -> None:
        self.corners[1] = point

    def finish(self, point: CanvasPoint) -> None:
        canvas, caught = self.canvas, self._caught()
        missed = {node.part for node in canvas.plan.nodes if node not in caught}
        # A collapsed layer is caught whole if all that shows of it is.
        ids = [ids_of(canvas, node if node.part in missed else node.part) for node in caught]
        canvas.select(np.concatenate([canvas.scene.selected[: None if self.adding else 0], *ids]))

    def marks(self) -> list[Mark]:
        lit, shape = self.canvas.theme.lit, outline(*self.corners.ravel())
        return [
            Polygons(shape[None], lit + "18"),
            Curve(shape, lit, 1),
            *(halo(n, lit) for n in self._caught()),
        ]

    def _caught(self) -> list[DiagramNode]:
        low, high = self.corners.min(axis=0) - HALF, self.corners.max(axis=0) + HALF
        return [node for node in self.canvas.plan.nodes if ((low <= node.at) & (node.at <= high)).all()]


class MoveGesture(EditorGesture):
    """Moves the selection. Dropped on another node, it goes back to its place, and is wired if it can be."""

    cursor = Qt.CursorShape.OpenHandCursor

    def __init__(self, canvas: DiagramView, point: CanvasPoint, owner: DiagramNode | Part) -> None:
        super().__init__(canvas)
        self.start, self.owner, self._fresh = point, owner, False
        self._others = np.array([part.at for part in canvas.plan.parts])
        self._plan = canvas.plan
        self._onto: DiagramNode | None = None
        self._ends: tuple[Ints, Ints] | None = None
        """The sources and targets of the links that a drop would make."""

    def press(self, adding: bool) -> None:
        super().press(adding)
        ids, before = ids_of(self.canvas, self.owner), self.canvas.scene.selected
        self._fresh = not np.isin(ids, before).all()
        if self._fresh:
            self.canvas.select(np.append(before, ids) if adding else ids)

    def click(self) -> None:
        ids = ids_of(self.canvas, self.owner)
        if not self._fresh:
            self.canvas.select(np.setdiff1d(self.canvas.scene.selected, ids) if self.adding else ids)

    def move(self, point: CanvasPoint) -> None:
        at = np.array((self.owner.part if isinstance(self.owner, DiagramNode) else self.owner).at)
        wanted = at + np.subtract(point, self.start)
        nearest = self._others[abs(self._others - wanted).argmin(axis=0), [0, 1]]
        shift = np.where(abs(nearest - wanted) < ALIGN, nearest, wanted.round()) - at
        dx, dy = (shift / self._plan.stretch).tolist()
        scene = self.canvas.scene
        onto = self._plan.node_at(point)
        if onto is not self._onto:
            self._onto, self._ends = onto, self._linkable(onto) if onto else None
        self.canvas.say("Wire them" if self._ends else "", point)
        self.canvas.show_draft(
            move_parts(scene, scene.selected, dx, dy) if (dx or dy) and not self._ends else None
        )

    def _linkable(self, onto: DiagramNode) -> tuple[Ints, Ints] | None:
        scene = self.canvas.scene
        if len(among(onto.part.neurons, scene.selected)):
            return None
        # From left to right, as the diagram reads.
        ends = (scene.selected, onto.ids) if self.owner.at[0] < onto.at[0] else (onto.ids, scene.selected)
        return None if self.owner.at[0] == onto.at[0] or wiring.refusal(scene, *ends) else ends

    def finish(self, point: CanvasPoint) -> None:
        draft, self.canvas.draft = self.canvas.draft, None
        if ends := self._ends:
            self.canvas.apply(lambda scene: wiring.add_links(scene, *ends))
        elif draft and covers_others(draft, draft.selected):
            self.canvas.show_draft(None)
            self.canvas.say("That place is taken.", point)
        elif draft:
            self.canvas.apply_now(lambda _: draft)

    def marks(self) -> list[Mark]:
        return [halo(self._onto, self.canvas.theme.accent)] if self._onto and self._ends else []

    def cancel(self) -> None:
        self.canvas.show_draft(None)

    def hints(self) -> list[Mark]:
        return [halo(self.owner, self.canvas.theme.accent + "90", self._plan.pitch)]


class SeekGesture(EditorGesture):
    """A click on a collapsed layer's ellipsis asks which member to show."""

    cursor = Qt.CursorShape.PointingHandCursor

    def __init__(self, canvas: DiagramView, part: Part) -> None:
        super().__init__(canvas)
        self.part = part

    def click(self) -> None:
        canvas, size = self.canvas, self.part.size

        def show(number: float) -> None:
            if not 1 <= number <= size or number % 1:
                raise InputError(f"Give a whole number from 1 to {size:,}.")
            canvas.select(members(canvas.scene, self.part)[int(number) - 1 :][:1])

        canvas.box.ask(
            "Go to neuron number",
            1,
            row_at(self.part, min(COLLAPSED_ROWS, size - 1), canvas.plan.pitch),
            show,
        )


class ScrubGesture(EditorGesture):
    """Drags a wire's weight, which grows to the right and upward."""

    cursor = Qt.CursorShape.SizeHorCursor

    def __init__(self, canvas: DiagramView, point: CanvasPoint, wire: Wire) -> None:
        super().__init__(canvas)
        self.start, self.wire, self._before = point, wire, canvas.workspace.scene.model

    def press(self, adding: bool) -> None:
        self._before = self.canvas.scene.model
        before = set(self.canvas.scene.view.selected_links)
        if adding:
            self.canvas.select([], sorted(before ^ set(self.wire.pairs)))
        else:
            self.canvas.select([], self.wire.pairs)

    def move(self, point: CanvasPoint) -> None:
        canvas, wire, step = self.canvas, self.wire, step_for(self.wire.weight) / 10
        dx, dy = np.subtract(point, self.start) * canvas.zoom
        value = float(f"{round(wire.weight / step + 2 * (dx - dy)) * step:.6g}")
        if canvas.apply_now(lambda scene: wiring.with_strength(scene, wire.pairs, value), live=True):
            canvas.say(f"{describe_wire(wire)} {short(value, 6)}", point)

    def finish(self, point: CanvasPoint) -> None:
        self.canvas.workspace.end_gesture()

    def cancel(self) -> None:
        self.canvas.workspace.end_gesture()
        if self.canvas.scene.model != self._before:
            self.canvas.workspace.undo()

    def hints(self) -> list[Mark]:
        canvas, plan, theme = self.canvas, self.canvas.plan, self.canvas.theme
        marks: list[Mark] = [Curve(plan.paths[plan.wires.index(self.wire)], theme.accent + "50", 7)]
        if self.wire.has_weight:  # The diagram may have no room for its label.
            above = self.start[0], self.start[1] - 16 / canvas.zoom
            marks.append(
                Text(above, short(self.wire.weight), theme.paper, 12 / canvas.zoom, backing=theme.ink)
            )
        return marks


def describe_wire(wire: Wire) -> str:
    block = wire.end.part.block
    return "Height" if wire.start.part.block else "Steepness" if block and block.kind != "hinge" else "Weight"
