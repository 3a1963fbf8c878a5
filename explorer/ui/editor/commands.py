"""What the menus and the keys do on the canvas."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QGuiApplication

from explorer.arrays import Ints
from explorer.document import arrangement, building, clipboard, tuning, wiring
from explorer.document.arrangement import members, parts_holding
from explorer.document.scene import Scene
from explorer.engine.inspection import offset_knob
from explorer.figures.diagram.layout import DiagramNode
from explorer.network.activations import Activation
from explorer.network.graph import graph
from explorer.ui.editor.canvas import EditorCanvas
from explorer.ui.editor.gestures import SeekGesture, describe_wire, step_for
from explorer.ui.editor.ports import Port, WireGesture
from explorer.ui.keys import native_keys

STRIDE = 10


class Commands:
    def __init__(self, canvas: EditorCanvas) -> None:
        self.canvas = canvas
        self._cursor = -1
        """The neuron that the arrows and the tour of links go on from."""

    @property
    def node(self) -> DiagramNode | None:
        plan, scene = self.canvas.plan, self.canvas.scene
        ends = np.ravel(scene.view.selected_links)
        nodes = plan.nodes_of(scene.selected) or [n for n in plan.nodes if np.isin(n.ids, ends).any()]
        return next((node for node in nodes if self._cursor in node.ids), nodes[0] if nodes else None)

    def on_selection(self, edit: Callable[[Scene, Ints], Scene], way: Literal["fit", "pan"] = "fit") -> None:
        def state() -> object:
            return self.canvas.scene.view.selected, len(arrangement.parts_of(self.canvas.scene))

        def reveal() -> None:
            if way == "pan" or state() != before:
                self.canvas.reveal(way)

        before = state()
        self.canvas.apply(lambda scene: edit(scene, scene.selected) if len(scene.selected) else scene, reveal)

    def delete(self) -> None:
        if links := self.canvas.scene.view.selected_links:
            self.canvas.apply(lambda scene: wiring.remove_links(scene, links))
        else:
            self.on_selection(building.remove_neurons)

    def copy(self, cut: bool = False) -> None:
        def taken(scene: Scene) -> Scene:
            QGuiApplication.clipboard().setText(clipboard.copy_neurons(scene, scene.selected))
            return scene

        if len(self.canvas.scene.selected) and self.canvas.apply_now(taken) and cut:
            self.on_selection(building.remove_neurons)

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        self.canvas.apply(lambda scene: clipboard.paste_neurons(scene, text), self.canvas.reveal, by="paste")

    def grow(self) -> None:
        self.on_selection(lambda scene, ids: building.grow_layer(scene, parts_holding(scene, ids)[0]))

    def lift(self, pairs: list[tuple[int, int]]) -> None:
        self.canvas.apply(lambda scene: building.with_lifts(scene, pairs), self.canvas.fit)

    def activate(self, name: str) -> None:
        self.canvas.apply(partial(tuning.with_selection_activation, activation=Activation(name)))

    def activate_hidden(self, name: str) -> None:
        self.canvas.apply(partial(tuning.with_hidden_activation, activation=Activation(name)))

    def freeze(self, frozen: bool) -> None:
        self.canvas.apply(partial(tuning.with_selection_frozen, frozen=frozen))

    def tidy(self) -> None:
        self.canvas.apply(arrangement.tidy_parts, self.canvas.fit)

    def shift(self, dx: int, dy: int) -> None:
        self.on_selection(partial(arrangement.move_parts, dx=STRIDE * dx, dy=STRIDE * dy), "pan")

    def pan(self, dx: int, dy: int) -> None:
        self.canvas.pan_by(QPointF(dx, dy) * -4 * STRIDE)

    def select_all(self) -> None:
        self.canvas.select(self.canvas.scene.network.neurons)

    def select_layer(self) -> None:
        if node := self.node:
            self.canvas.select(members(self.canvas.scene, node.part))

    def seek(self) -> None:
        if (node := self.node) and not node.part.is_block:
            SeekGesture(self.canvas, node.part).click()

    def walk(self, dx: int, dy: int, adding: bool = False) -> None:
        """Selects the next node that way. Up and down pass through a collapsed layer's hidden members."""
        canvas, node = self.canvas, self.node
        if isinstance(gesture := canvas.gesture, WireGesture):
            if target := self._beside((gesture.target or gesture.port.owner).at, dx, dy):
                gesture.aim(target, target.at)
            return
        # By the document, since the diagram may not show this member yet.
        here = node.ids[0] if node and self._cursor not in canvas.scene.selected else self._cursor
        layers = [part for part in parts_holding(canvas.scene, np.array([here])) if not part.is_block]
        within = layers and dy and canvas.scene.view.selected
        own = members(canvas.scene, layers[0]) if within else np.empty(0, int)
        if 0 <= (rank := int(np.searchsorted(own, here)) + dy) < len(own):
            ids = own[rank : rank + 1]
        elif target := self._beside(node.at, dx, dy) if node else next(iter(canvas.plan.nodes), None):
            ids = target.ids
        else:
            return
        self._cursor = int(ids[0])
        canvas.reveal("pan")
        canvas.select(np.append(canvas.scene.selected, ids) if adding else ids)

    def tour(self, way: int) -> None:
        """Selects the node's next link."""
        canvas, node = self.canvas, self.node
        if node and (wires := [wire for wire in canvas.plan.wires if node in (wire.start, wire.end)]):
            self._cursor, chosen = int(node.ids[0]), canvas.scene.view.selected_links
            now = next((k for k, wire in enumerate(wires) if wire.pairs[0] in chosen), -(way > 0))
            canvas.select([], wires[(now + way) % len(wires)].pairs)

    def start_wire(self) -> None:
        if node := self.node:
            self.canvas.begin(wire := WireGesture(self.canvas, Port(node.exit, node, True)))
            wire.aim(None, node.exit)
            self.canvas.say(native_keys("Choose a target with the arrows, then press Enter"))

    def enter(self) -> None:
        """Ends a wire, opens a block, or asks for the selected weight or bias."""
        canvas = self.canvas
        if isinstance(canvas.gesture, WireGesture):
            canvas.finish(canvas.gesture.end)
        elif {bool(part.is_block) for part in parts_holding(canvas.scene, canvas.scene.selected)} == {True}:
            self.on_selection(arrangement.ungroup_parts)
        else:
            self._ask()

    def type(self, text: str) -> None:
        """Starts a new value for the selected links, or for the one selected neuron's bias."""
        if len(self.canvas.scene.selected) > 1 or not self._number():
            self.canvas.say("Select a link or one neuron, and then type its weight or bias.")
        elif self._ask():
            self.canvas.box.start_with(text)

    def _ask(self) -> bool:
        """Opens the box for the selected weight or bias, if there is one and it may change."""
        canvas = self.canvas
        if not ((number := self._number()) and canvas.workspace.permits("weights")):
            return False
        what, value, at, edit = number
        canvas.box.ask(what, value, at, lambda new: canvas.workspace.edit(edit(canvas.scene, new), canvas))
        return True

    def nudge(self, way: int) -> None:
        if number := self._number():
            _, value, _, edit = number
            self.canvas.apply_now(lambda scene: edit(scene, float(f"{value + way * step_for(value):.12g}")))

    def _number(self) -> tuple[str, float, arrangement.CanvasPoint, Callable[[Scene, float], Scene]] | None:
        """The selection's name, value and place, and the edit that sets it."""
        plan, scene = self.canvas.plan, self.canvas.scene
        # The value is the document's: the diagram may be a key press behind.
        if wires := plan.wires_of(scene.view.selected_links):
            path, pairs = plan.paths[plan.wires.index(wires[0])], wires[0].pairs
            flat = graph(scene.network)
            weights = flat.tunable(flat.between(*pairs[0]))["weight"].tolist()
            x, y = path[len(path) // 2]

            def set_all(old: Scene, value: float) -> Scene:
                for wire in (wire for wire in wires if wire.has_weight):
                    old = wiring.with_strength(old, wire.pairs, value)
                return old

            if weights:
                return describe_wire(wires[0]), weights[0], (x, y), set_all
        node = self.node
        if (
            not node
            or node.part.is_block
            or node.group.role in ("input", "lift")
            or node.ids[0] not in scene.selected
        ):
            return None
        flat = graph(scene.network)
        bias = float(flat.rows(node.ids[0])["bias"])
        knob = offset_knob(scene, int(node.ids[0]), bias)
        return knob.label.split()[0], knob.value or 0.0, node.at, knob.edit

    def _beside(self, at: arrangement.CanvasPoint, dx: int, dy: int) -> DiagramNode | None:
        offsets = self.canvas.plan.centres - at
        ahead, aside = offsets @ (dx, dy), abs(offsets @ (dy, dx))
        costs = np.where(ahead > STRIDE, ahead + aside * (0.5 if dx else 3), np.inf)
        return self.canvas.plan.nodes[costs.argmin()] if np.isfinite(costs).any() else None
