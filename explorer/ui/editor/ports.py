"""The ports of nodes and layers, and the gesture that wires them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt

from explorer.arrays import Ints
from explorer.document import wiring
from explorer.document.arrangement import CanvasPoint, row_at
from explorer.document.model import Part
from explorer.figures.diagram.layout import HALF, DiagramLayout, DiagramNode, heading_position, is_layer
from explorer.figures.diagram.routes import splines
from explorer.figures.marks import Curve, Mark, Points
from explorer.ui.editor.gestures import EditorGesture, halo, ids_of
from explorer.ui.editor.view import DiagramView


@dataclass(frozen=True)
class Port:
    at: CanvasPoint
    owner: DiagramNode | Part
    """A part's port stands for the whole layer."""
    leaving: bool
    index: int | None = None


def ports(plan: DiagramLayout) -> Iterator[Port]:
    for node in (node for node in plan.nodes if not node.part.subcircuit):
        entries, feeds = node.entries, node.group.role != "output"
        yield from (Port(at, node, False, k) for k, at in enumerate(entries))
        if feeds:
            yield Port(node.exit, node, True)
        if is_layer(node.part) and node.at == row_at(node.part, 0):
            (x, y), reach = heading_position(node.part), 26 + 3.5 * len(f"{node.part.size:,}") + 5
            for leaving in [False] * len(entries) + ([True] if feeds else []):
                yield Port((x + (reach if leaving else -reach), y - 5 * len(entries)), node.part, leaving)


class WireGesture(EditorGesture):
    """Drags a wire from a port to a node or a layer's heading. A selected node brings the whole selection."""

    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, canvas: DiagramView, port: Port) -> None:
        super().__init__(canvas)
        self.port, self.end = port, port.at
        self.target: DiagramNode | Part | None = None
        self._entry: int | None = None
        self._reason = ""
        self._near = self._far = np.empty(0, int)
        """The neurons at the port and at the target."""

    def move(self, point: CanvasPoint) -> None:
        plan = self.canvas.plan
        target = plan.node_at(point, 12) or plan.heading_at(point) or plan.ellipsis_at(point)
        self.aim(target, point, int(point[1] > target.at[1]) if target else None)

    def aim(self, target: DiagramNode | Part | None, point: CanvasPoint, entry: int | None = None) -> None:
        if not self.port.leaving:
            entry = self.port.index
        if target:
            self._near, self._far = self._ends(target)[:: 1 if self.port.leaving else -1]
        else:
            self._near, self._far = self._with_selection(self.port.owner), np.empty(0, int)
        if (target, entry) != (self.target, self._entry):
            self.target, self._entry = target, entry
            self._reason = wiring.refusal(self.canvas.scene, *self._ends(target), entry) if target else ""
        self.end = point
        if isinstance(target, DiagramNode) and not self._reason:
            # The diagram may be of an earlier network, in which this was an input.
            ends = (target.entries or [point]) if self.port.leaving else [target.exit]
            self.end = ends[min(entry or 0, len(ends) - 1)]
        self.canvas.say(self._reason, point, wrong=True)

    def finish(self, point: CanvasPoint) -> None:
        if self._reason:
            self.canvas.say(self._reason, point, wrong=True)
        elif self.target:
            sources, targets = self._ends(self.target)
            self.canvas.apply(lambda scene: wiring.add_links(scene, sources, targets, self._entry))

    def marks(self) -> list[Mark]:
        canvas, port = self.canvas, self.port
        tint = canvas.theme.alert if self._reason else canvas.theme.accent
        nodes = canvas.plan.nodes_of(self._near)
        near = np.array([n.exit if port.leaving else (n.at[0] - HALF, n.at[1]) for n in nodes]).reshape(-1, 2)
        near = near if len(near) > 1 else np.array([port.at])
        ends = near, np.broadcast_to(self.end, near.shape)
        curves = [Curve(path, tint, 2, True) for path in splines(*ends[:: 1 if port.leaving else -1])]
        far = canvas.plan.nodes_of(self._far)
        return [*curves, Points(np.array([self.end]), tint, 8), *(halo(node, tint) for node in far)]

    def hints(self) -> list[Mark]:
        return [Points(np.array([self.port.at]), self.canvas.theme.accent, 11)]

    def _with_selection(self, owner: DiagramNode | Part) -> Ints:
        ids, selected = ids_of(self.canvas, owner), self.canvas.scene.selected
        return selected if np.isin(ids, selected).all() else ids

    def _ends(self, target: DiagramNode | Part) -> tuple[Ints, Ints]:
        near, far = self._with_selection(self.port.owner), self._with_selection(target)
        if np.array_equal(near, far):
            near, far = ids_of(self.canvas, self.port.owner), ids_of(self.canvas, target)
        return (near, far) if self.port.leaving else (far, near)
