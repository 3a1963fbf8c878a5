"""What can be dragged onto the canvas, and the box for a dense network."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import (
    QFocusEvent,
    QIcon,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPixmap,
    QResizeEvent,
    QTransform,
)
from PySide6.QtWidgets import QBoxLayout, QLineEdit, QSpinBox, QWidget

from explorer.document import building
from explorer.document.arrangement import CanvasPoint, layer_sizes, members, row_at, rows
from explorer.document.building import Item
from explorer.document.model import Part
from explorer.document.scene import Scene
from explorer.figures.diagram.layout import HALF, Wire
from explorer.figures.marks import Curve, Mark, Points, Polygons, strokes
from explorer.figures.themes import Theme
from explorer.network.network import Network
from explorer.ui.editor.canvas import EditorCanvas
from explorer.ui.editor.gestures import EditorGesture, halo, outline
from explorer.ui.editor.view import DiagramView
from explorer.ui.widgets.buttons import ToolButton, name_widget
from explorer.ui.widgets.controls import text_box
from explorer.ui.widgets.locks import Lock
from explorer.ui.widgets.painting import font, paint
from explorer.ui.widgets.rows import hbox
from explorer.ui.widgets.watch import Watch

CAPTIONS_WIDTH, ONE_ROW_WIDTH = 540, 320
BOX_PADDING = 16
ITEMS: dict[Item, str] = {
    "input": "Input",
    "neuron": "Neuron",
    "output": "Output",
    "layer": "Layer",
    "step": "Step",
    "tower": "1-D tower",
    "tower2": "2-D tower",
    "hinge": "ReLU hinge",
}
_LINES: dict[Item, list[tuple[float, float]]] = {
    "input": [(10, 11), (20, 11), (17, 8), (20, 11), (17, 14)],
    "output": [(1, 11), (10, 11), (7, 8), (10, 11), (7, 14)],
    "step": [(2, 17), (9, 17), (13, 5), (20, 5)],
    "tower": [(2, 17), (7, 17), (7, 5), (15, 5), (15, 17), (20, 17)],
    "hinge": [(2, 17), (10, 17), (20, 5)],
}
_DOTS: dict[Item, tuple[list[tuple[float, float]], float]] = {
    "input": ([(6, 11)], 7),
    "neuron": ([(11, 11)], 13),
    "output": ([(16, 11)], 7),
    "layer": ([(11, 4), (11, 11), (11, 18)], 4),
}


class PlaceGesture(EditorGesture):
    """Drags an item onto the canvas. A neuron joins a layer; a neuron or a layer takes the place of wires."""

    def __init__(self, canvas: EditorCanvas, item: Item, count: int) -> None:
        super().__init__(canvas)
        self.item, self.count = item, count
        self.at: CanvasPoint | None = None
        self.layer: Part | None = None
        self.wire: Wire | None = None

    def move(self, point: CanvasPoint) -> None:
        canvas, plan = self.canvas, self.canvas.plan
        self.at = point if canvas.rect().contains(canvas.pixel(point).toPoint()) else None
        self.layer = self.wire = None
        if self.at and self.item != "layer" and (layer := plan.layer_at(point)):
            role = next(node.group.role for node in plan.nodes if node.part == layer)
            self.layer = layer if building.PLAIN.get(self.item) == role else None
        if self.at and not self.layer and self.item in ("neuron", "layer"):
            self.wire = plan.wire_at(point, 10 if self.item == "neuron" else 3 * HALF)
        canvas.say("Add to this layer" if self.layer else "Wire in between" if self.wire else "", point)

    def finish(self, point: CanvasPoint) -> None:
        if self.at:
            placed = partial(self._placed, (float(round(point[0])), float(round(point[1]))))
            self.canvas.apply(placed, partial(_advise, self.canvas, self.item))

    def marks(self) -> list[Mark]:
        accent, plan = self.canvas.theme.accent, self.canvas.plan
        if not self.at or self.layer:
            return [halo(self.layer, accent)] if self.layer else []
        ghost = Part(((0, self.count),), self.at)
        squares = np.array([outline(-HALF, -HALF, HALF, HALF) + row_at(ghost, k) for k in range(rows(ghost))])
        cut = plan.paths[np.array([self._replaces(wire) for wire in plan.wires], bool)]
        return [
            Curve(strokes(cut), accent + "60", 5),
            Polygons(squares, accent + "30"),
            Curve(strokes(squares), accent, 1.5),
        ]

    def _replaces(self, other: Wire) -> bool:
        if self.wire and self.item == "layer":
            return (other.start.part, other.end.part) == (self.wire.start.part, self.wire.end.part)
        return self.wire is not None and other.pairs == self.wire.pairs

    def _placed(self, at: CanvasPoint, scene: Scene) -> Scene:
        if self.layer:
            return building.grow_layer(scene, self.layer)
        if self.wire:
            ends = (self.wire.start, self.wire.end)
            sources, targets = (members(scene, n.part) if self.item == "layer" else n.ids for n in ends)
            return building.insert_layer(scene, sources, targets, at, self.count)
        return building.add_item(scene, self.item, at, self.count)


class _PaletteButton(ToolButton):
    def __init__(self, item: Item, palette: "Palette") -> None:
        super().__init__()
        self.item, self._palette, self._canvas = item, palette, palette.canvas
        self._dragged = False
        name_widget(
            self, f"Add {ITEMS[item]}", f"{ITEMS[item]}: click to wire one in, or drag it onto the canvas"
        )
        self.setText(ITEMS[item])
        self.setFont(font(11))
        self.setIconSize(QSize(20, 20))
        self.setMinimumWidth(24)
        self.clicked.connect(lambda: palette.add(item))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._dragged and self.isDown() and not self.rect().contains(event.position().toPoint()):
            self._dragged = True
            self.setDown(False)
            self._canvas.setFocus()
            self._canvas.begin(PlaceGesture(self._canvas, self.item, self._palette.count_of(self.item)))
        if self._dragged and self._canvas.gesture:
            self._canvas.gesture.move(self._point(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._canvas.setFocus()
        if self._dragged:
            self._dragged = False
            self._canvas.finish(self._point(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def _point(self, event: QMouseEvent) -> CanvasPoint:
        return self._canvas.point(self._canvas.mapFromGlobal(event.globalPosition()))


class Palette(QWidget):
    def __init__(self, canvas: EditorCanvas) -> None:
        super().__init__()
        self.canvas = canvas
        self._sources = [_PaletteButton(item, self) for item in ITEMS]
        self.count = name_widget(QSpinBox(), "Layer size", "How many neurons a new layer has")
        for box in self.count.findChildren(QLineEdit):
            name_widget(box, "Layer size value")
        self.count.setRange(1, 100_000)
        self.count.setValue(4)
        self.count.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.count.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.count.setFixedWidth(36)
        self.sizes = text_box(
            "Dense network", "The size of each layer. Type others and press Enter for a new network."
        )
        self.sizes.setPlaceholderText("2-8-8-1")
        self.sizes.setMinimumWidth(72)
        self.sizes.setMaximumWidth(130)
        self.sizes.returnPressed.connect(self._make_dense)
        self._shape = ""
        self.sizes.installEventFilter(self)
        items = *self._sources[:4], self.count, *self._sources[4:]
        buttons = hbox(*items, None, spacing=0)
        self._rows = hbox(buttons, (self.sizes, 1), parent=self, margins=(4, 0, 6, 3), spacing=0)
        self._rows.setAlignment(self.sizes, Qt.AlignmentFlag.AlignRight)
        for widget in (*items, self.sizes):
            Lock(canvas.workspace, widget, "structure")
        Watch(canvas.workspace, self, lambda: canvas.workspace.theme, self._draw_icons)

    def count_of(self, item: Item) -> int:
        return self.count.value() if item == "layer" else 1

    def add(self, item: Item) -> None:
        def show() -> None:
            self.canvas.fit()
            _advise(self.canvas, item)

        self.canvas.apply(partial(building.add_wired, item=item, count=self.count_of(item)), show)

    def show_shape(self, network: Network) -> None:
        """Writes the sizes of its layers in the box, unless the user is typing there."""
        sizes = layer_sizes(network) if network.inputs and network.outputs else []
        self._shape = "-".join(map(str, sizes))
        if not self.sizes.isModified():
            self._write_shape()

    def _write_shape(self) -> None:
        text, box = self._shape, self.sizes
        if not box.hasFocus():  # Cut off, a long shape would read as another one.
            text = box.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width() - BOX_PADDING)
        if box.isModified() or box.text() != text:
            box.setText(text)
            box.setCursorPosition(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Lets typing replace the shape in the box, and drops typing that is left without Enter."""
        if isinstance(event, QFocusEvent) and event.reason() != Qt.FocusReason.PopupFocusReason:
            if event.lostFocus() or not self.sizes.isModified():
                self._write_shape()
            if event.gotFocus() and event.reason() == Qt.FocusReason.MouseFocusReason:
                QTimer.singleShot(0, self.sizes, self.sizes.selectAll)  # After the press has put the cursor.
        elif isinstance(event, QResizeEvent) and not self.sizes.isModified():
            self._write_shape()
        return False

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        """As it narrows, the buttons lose their captions, and then the box goes below them."""
        style, way = Qt.ToolButtonStyle, QBoxLayout.Direction
        self._rows.setDirection(way.LeftToRight if self.width() >= ONE_ROW_WIDTH else way.TopToBottom)
        roomy = self.width() >= CAPTIONS_WIDTH
        for source in self._sources:
            source.setToolButtonStyle(style.ToolButtonTextUnderIcon if roomy else style.ToolButtonIconOnly)

    def _make_dense(self) -> None:
        def show() -> None:
            self.sizes.setModified(False)
            self.canvas.setFocus()
            self.canvas.fit()

        self.canvas.apply(partial(building.with_dense, text=self.sizes.text()), show)

    def _draw_icons(self) -> None:
        for source in self._sources:
            source.setIcon(_icon(source.item, self.canvas.workspace.theme))


def _advise(canvas: DiagramView, item: Item) -> None:
    if item == "tower2" and not canvas.note and canvas.scene.network.inputs < 2:
        canvas.say("A 2-D tower stays flat until an input feeds each of its two ports.")


def _icon(item: Item, theme: Theme) -> QIcon:
    tint = theme.ink if item in building.PLAIN else theme.accent
    marks: list[Mark] = []
    if item in _LINES:
        marks.append(Curve(np.array(_LINES[item], float), tint, 1.7))
    if item in _DOTS:
        marks.append(Points(np.array(_DOTS[item][0], float), tint, _DOTS[item][1], "ring"))
    if item == "tower2":
        marks += [Curve(outline(3, 3, 19, 19), tint, 1.5), Polygons(outline(8, 8, 14, 14)[None], tint)]
    picture = QPixmap(44, 44)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        paint(painter, marks, QTransform.fromScale(2, 2), 2)
    return QIcon(picture)
