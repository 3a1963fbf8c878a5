"""A clear sheet over a figure, on which its annotations are drawn, placed and edited."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTransform,
)
from PySide6.QtWidgets import QLineEdit, QWidget

from explorer.arrays import Floats
from explorer.document.annotations import (
    LONGEST_LABEL,
    MOST_ANNOTATIONS,
    Annotation,
    AnnotationColour,
    AnnotationKind,
)
from explorer.figures.annotations import (
    Anchor,
    DrawingPlacement,
    DrawnAnnotation,
    Placement,
    PlotPlacement,
    SpacePlacement,
    draw_annotation,
    ink_of,
    label_words,
)
from explorer.figures.marks import SQUARE, Curve, Mark, Points, Rect, Text
from explorer.figures.plot2d.frames import text_size
from explorer.figures.set_ranges import plot_keys
from explorer.figures.text.metrics import elide_text
from explorer.figures.text.prose import Word
from explorer.ui.commands import Command, Entry, Submenu, popup
from explorer.ui.keys import native_keys
from explorer.ui.plot2d.keys import ARROWS, STRIDE
from explorer.ui.plot2d.view import REACH, REMOVING, PlotView, distance_to_line
from explorer.ui.plot3d import SpaceView
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.drawing_view import DrawingView
from explorer.ui.widgets.painting import paint
from explorer.ui.widgets.prose import write
from explorer.ui.workspace import Workspace

FigureView: TypeAlias = PlotView | SpaceView | DrawingView
Grip: TypeAlias = Literal["at", "end", "whole"]
TOOLS: dict[AnnotationKind, tuple[str, str]] = {
    "arrow": ("Add an &arrow", "Drag towards what the arrow points at"),
    "label": ("Add a &label", "Click where the label goes"),
    "highlight": ("Add a &highlight", "Drag over what is to be highlighted"),
}
"""The command of each tool, and how it is used."""
STILL = 4
"""Pixels that the pointer may stray in a click."""
USUAL_REACH = np.array([56.0, -40.0])
"""The size of an arrow that is placed without a drag."""
AROUND_NEURON = np.array([[-1.35, -1.05], [1.35, 1.8]])
"""The corners of a highlight that holds a neuron and its name, in halves of the neuron's width."""
ENTER = Qt.Key.Key_Return, Qt.Key.Key_Enter
WATCHED = frozenset(
    QEvent.Type[name]
    for name in ("MouseButtonPress", "MouseButtonDblClick", "MouseMove", "MouseButtonRelease", "ContextMenu")
)


class _Shown(NamedTuple):
    number: int
    """Its place among the scene's annotations. A new one's is past their end."""
    annotation: Annotation
    placement: Placement
    drawn: DrawnAnnotation


class _Drag(NamedTuple):
    shown: _Shown
    grip: Grip
    start: Floats


class AnnotationLayer(QWidget):
    """It is hidden while it has nothing to show. It has the keyboard while an annotation is selected."""

    def __init__(self, workspace: Workspace, view: FigureView, id: str) -> None:
        super().__init__(view)
        name_widget(self, f"Annotations: {view.accessibleName()}")
        self.setAccessibleDescription(
            native_keys("Arrow keys move it, with Ctrl its end; Enter edits it; Delete removes it")
        )
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._workspace, self.view, self._id = workspace, view, id
        self._surface = view.viewport() if isinstance(view, PlotView) else view
        self.editable = True
        self._tool: AnnotationKind | None = None
        self._others: Sequence[AnnotationLayer] = ()
        self._selected: int | None = None
        self._draft: Annotation | None = None
        """Shown in place of the selected one while that is dragged or typed in, which needs no new plot."""
        self._drag: _Drag | None = None
        self._hovered = False
        self._known: tuple[Annotation, ...] = ()
        self._words: dict[str, tuple[Word, ...]] = {}
        self._box: _LabelBox | None = None
        self.hide()
        workspace.changed.connect(self._follow)
        self._follow()

    def entries(self) -> list[Entry]:
        """The commands that add annotations, for a menu."""
        return [Command(text, "", partial(self.take_tool, kind)) for kind, (text, _) in TOOLS.items()]

    def take_tool(self, kind: AnnotationKind, others: Sequence["AnnotationLayer"] = ()) -> None:
        """Makes the next click or drag add an annotation. Once it has, the `others` drop the tool too."""
        self._tool, self._others = kind, others
        self._show_if_needed()
        self._surface.setCursor(Qt.CursorShape.CrossCursor)
        self.setFocus()

    def _drop_tool(self) -> None:
        for layer in self, *self._others:
            layer._tool, layer._others = None, ()
            layer._surface.unsetCursor()
            layer._show_if_needed()

    def select_next(self) -> bool:
        """Selects the next annotation in sight, and says whether there was one."""
        later = (
            each.number for each in self.shown() if self._selected is None or each.number > self._selected
        )
        self._select(number := min(later, default=None))
        return number is not None

    def shown(self) -> Iterator[_Shown]:
        """The annotations that are in sight, first at the back."""
        scene, placements = self._workspace.scene, self._placements()
        annotations = dict(enumerate(scene.annotations))
        if self._draft and self._selected is not None:
            annotations[self._selected] = self._draft
        for number, each in sorted(annotations.items(), key=lambda item: item[1].is_in_front):
            if scene.shows(each, self._id) and (placement := placements.get(each.plot)):
                label = self._words.get(each.text, ())
                if drawn := draw_annotation(each, label, placement, self._workspace.theme):
                    yield _Shown(number, each, placement, drawn)

    def _placements(self) -> dict[str, Placement]:
        view = self.view
        size = text_size(view.width(), view.height())
        if isinstance(view, PlotView):
            frames = zip(plot_keys([frame.plot for frame in view.frames]), view.frames, strict=True)
            return {key: PlotPlacement(frame.window, size, frame) for key, frame in frames}
        if isinstance(view, SpaceView):
            frame = view.frame
            return (
                {"0": SpacePlacement(frame.axes.window, size, frame.request.space, frame.axes.projection)}
                if frame
                else {}
            )
        room, origin = Rect(0, 0, view.width(), view.height()), _pixel(view.to_pixels.map(QPointF()))
        return {"0": DrawingPlacement(room, size, view.drawing, view.zoom, origin)} if view.drawing else {}

    def _follow(self) -> None:
        """Lets go of the selection at another's edit, such as an undo."""
        if (annotations := self._workspace.scene.annotations) != self._known:
            self._known, self._draft, self._drag = annotations, None, None
            self._select(None)
            self._typeset()

    def _typeset(self) -> None:
        texts = {each.text for each in (*self._known, self._draft) if each and each.view == self._id}
        if texts - {"", *self._words}:
            job = ({text: label_words(text) for text in each} for each in [texts])
            self._workspace.worker.submit(self._take_words, job)

    def _take_words(self, words: dict[str, tuple[Word, ...]]) -> None:
        self._words = words
        self.update()

    def _show_if_needed(self) -> None:
        """Without annotations it neither paints nor sees the figure's events."""
        needed = bool(self._tool or self._draft or any(each.view == self._id for each in self._known))
        (self._surface.installEventFilter if needed else self._surface.removeEventFilter)(self)
        self.setGeometry(self.view.rect())
        self.setVisible(needed)
        self.update()

    def _select(self, number: int | None) -> None:
        self._selected = number
        if number is not None:
            self._show_if_needed()
            self.setFocus()
            return
        if self._box:
            self._box.hide()
        if self.hasFocus() and not self._tool:
            self.view.setFocus()
        self._show_if_needed()

    def _current(self) -> _Shown | None:
        return next((each for each in self.shown() if each.number == self._selected), None)

    def _commit(self, annotation: Annotation | None, live: bool = False, select: bool = True) -> None:
        """Replaces the selected annotation, adds it if it is new, or with None removes it."""
        number, scene = self._selected, self._workspace.scene
        assert number is not None
        self._draft, new = None, (annotation,) if annotation else ()
        self._known = (*scene.annotations[:number], *new, *scene.annotations[number + 1 :])
        self._workspace.edit(replace(scene, annotations=self._known), self, live)
        self._typeset()
        self._select(number if annotation and select else None)

    def _start(self, pixel: Floats) -> None:
        """Begins a new annotation, if a plot is there."""
        scene, kind, spot = self._workspace.scene, self._tool, Rect(*pixel, *pixel)
        for key, placement in self._placements().items():
            if kind and placement.window.holds(spot) and len(scene.annotations) < MOST_ANNOTATIONS:
                at, neuron = placement.anchor_at(pixel)
                axes = scene.axes if self._id in ("2d", "3d") else ()
                to = at if kind == "highlight" else ()
                # Neither end of the colour scale is green, so a highlight stands out on any map.
                colour: AnnotationColour = "green" if to else "plain"
                new = Annotation(kind, self._id, at, to, plot=key, axes=axes, neuron=neuron, colour=colour)
                drawn = DrawnAnnotation([], None, pixel, pixel, np.empty((0, 2)), spot)
                grip: Grip = "at" if kind == "arrow" else "end" if kind == "highlight" else "whole"
                self._drag = _Drag(_Shown(len(scene.annotations), new, placement, drawn), grip, pixel)
                self._draft = _moved(self._drag, np.zeros(2))
                self._drop_tool()
                self._select(len(scene.annotations))

    def _finish(self, pixel: Floats) -> None:
        drag, self._drag = self._drag, None
        if not (drag and self._draft):
            return
        shown, still = drag.shown, np.hypot(*pixel - drag.start) <= STILL
        if is_new := shown.number == len(self._known):
            if still and self._draft.kind != "label":
                self._draft = _usual(shown, pixel)
            if self._draft.kind == "label":  # It is nothing without words.
                self._type()
                return
        self._commit(self._draft)
        if is_new and shown.annotation.kind == "arrow":
            self._type()

    def _type(self) -> None:
        if not (shown := self._current()):
            return
        box = self._box = self._box or _LabelBox(self)
        room, (left, top, right, bottom) = self.view.rect(), shown.drawn.box
        box.resize(min(max(220, round(right - left) + 24), room.width()), box.sizeHint().height())
        corner = (np.array([left + right - box.width(), top + bottom - box.height()]) / 2).round().astype(int)
        box.move(*corner.clip(0, (room.width() - box.width(), room.height() - box.height())).tolist())
        box.setText(shown.annotation.text)
        box.selectAll()
        box.show()
        box.setFocus()

    def finish_typing(self, text: str | None) -> None:
        """Takes the words of the selected annotation, or with None keeps those that it had."""
        if self._selected is not None:
            annotation = self._draft or self._known[self._selected]
            annotation = annotation if text is None else replace(annotation, text=text.strip())
            is_empty = annotation.kind == "label" and not annotation.text
            self._commit(None if is_empty else annotation, select=self.hasFocus())

    def _under(self, pixel: Floats) -> _Drag | None:
        for shown in reversed(list(self.shown())):
            kind, drawn = shown.annotation.kind, shown.drawn
            for grip, place in _grips(shown).items():
                if np.hypot(*place - pixel) <= REACH:
                    return _Drag(shown, grip, pixel)
            if shown.annotation.text and drawn.box.holds(Rect(*pixel, *pixel)):
                return _Drag(shown, "end" if kind == "arrow" else "whole", pixel)
            if len(drawn.outline) and distance_to_line(drawn.outline - pixel) <= REACH - 2:
                return _Drag(shown, "whole", pixel)
        return None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self.view.rect())
        if not self.editable or event.type() not in WATCHED:
            return False
        if isinstance(event, QContextMenuEvent):
            if under := self._under(_pixel(QPointF(event.pos()))):
                self._select(under.shown.number)
                self._show_menu(under.shown.annotation, event.globalPos())
            taken = bool(under)
        else:
            assert isinstance(event, QMouseEvent)
            taken = self._mouse(event, _pixel(event.position()))
        if taken:
            event.accept()
            self.update()
        return taken

    def _mouse(self, event: QMouseEvent, pixel: Floats) -> bool:
        """Acts on the mouse, and says whether the figure beneath is to be left alone."""
        kind, drag = event.type(), self._drag
        if kind == QEvent.Type.MouseMove:
            if drag and (self._draft or np.hypot(*pixel - drag.start) > STILL):
                self._draft = _moved(drag, pixel - drag.start)
            return bool(drag) or (not event.buttons() and self._hover(pixel))
        if event.button() != Qt.MouseButton.LeftButton:
            return bool(drag) or (event.button() == Qt.MouseButton.RightButton and bool(self._under(pixel)))
        if kind == QEvent.Type.MouseButtonRelease:
            self._finish(pixel)
            return bool(drag)
        if self._box and self._box.isVisible():
            self._box.finish()
        if self._tool:
            self._start(pixel)
            return True
        under = self._under(pixel)
        self._select(under.shown.number if under else None)
        if under and kind == QEvent.Type.MouseButtonDblClick:
            self._type()
        else:
            self._drag = under
        return bool(under)

    def _hover(self, pixel: Floats) -> bool:
        was, self._hovered = self._hovered, bool(self._tool or self._under(pixel))
        if self._hovered:
            self._surface.setCursor(
                Qt.CursorShape.CrossCursor if self._tool else Qt.CursorShape.SizeAllCursor
            )
            if not (was or isinstance(self.view, DrawingView)):
                self.view.hovered.emit(None)
        elif was:
            self._surface.unsetCursor()
        return self._hovered

    def _show_menu(self, annotation: Annotation, at: QPoint) -> None:
        def change(new: Annotation | None) -> None:
            if self._selected is not None:
                self._commit(new)

        def colour(name: AnnotationColour) -> Command:
            return Command(
                name.title(),
                "",
                lambda: change(replace(annotation, colour=name)),
                checked=lambda: annotation.colour == name,
            )

        entries: list[Entry] = [
            Command("&Edit the label\tEnter", "", self._type),
            Submenu("&Colour", [colour(name) for name in get_args(AnnotationColour)]),
            Command("&Delete\tDel", "", lambda: change(None)),
        ]
        popup(self, self._workspace, entries, at)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Comes from the keyboard alone."""
        if shown := self._current():
            self._show_menu(shown.annotation, self.mapToGlobal(QPointF(*shown.drawn.end).toPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, shown, placements = event.key(), self._current(), self._placements()
        if key == Qt.Key.Key_Escape:
            self._draft = self._drag = None
            self._drop_tool()
            self._select(None)
        elif self._tool and key in ENTER and placements:
            main = placements.get("0") or next(iter(placements.values()))
            middle = np.reshape(main.window, (2, 2)).mean(axis=0)
            self._start(middle)
            self._finish(middle)
        elif not shown or self._drag:
            event.ignore()
        elif key in REMOVING:
            self._commit(None)
        elif key in (*ENTER, Qt.Key.Key_F2):
            self._type()
        elif key in ARROWS:
            keys = Qt.KeyboardModifier
            shift = np.multiply(ARROWS[key], 1.0 if event.modifiers() & keys.ShiftModifier else STRIDE)
            grip: Grip = "end" if event.modifiers() & keys.ControlModifier else "whole"
            self._commit(_moved(_Drag(shown, grip, shift), shift, snap=False), live=event.isAutoRepeat())
        else:
            event.ignore()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        passing = event.reason() in (
            Qt.FocusReason.PopupFocusReason,
            Qt.FocusReason.ActiveWindowFocusReason,
            Qt.FocusReason.MenuBarFocusReason,
        )
        if not (passing or self._draft or (self._box and self._box.isVisible())):
            self._selected = None
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for _, annotation, _, drawn in self.shown():
                paint(painter, drawn.marks, QTransform())
                if drawn.label:
                    write(painter, drawn.label, *[ink_of(annotation.colour, self._workspace.theme)] * 2)
            paint(painter, self._feedback(), QTransform())

    def _feedback(self) -> Iterator[Mark]:
        theme = self._workspace.theme
        if self._tool:
            full = len(self._known) >= MOST_ANNOTATIONS
            hint = f"A scene holds at most {MOST_ANNOTATIONS} annotations" if full else TOOLS[self._tool][1]
            hint = elide_text(f"{hint}. Esc cancels.", 13, self.width() - 12)
            yield Text(
                (self.width() / 2, self.height() - 4), hint, theme.paper, 13, (0.5, 1), backing=theme.ink
            )
        if self._selected is not None and (shown := self._current()):
            if shown.drawn.label:
                low, high = np.reshape(shown.drawn.box, (2, 2))
                yield Curve(low + (high - low) * (SQUARE + 1) / 2, theme.accent, 1)
            grips = np.reshape([*_grips(shown).values()], (-1, 2))
            yield from (Points(grips, theme.accent, 10), Points(grips, theme.paper, 6.5))


class _LabelBox(QLineEdit):
    """The box in which a label is typed, in its place."""

    def __init__(self, layer: AnnotationLayer) -> None:
        super().__init__(layer.view, maxLength=LONGEST_LABEL, placeholderText="Label, such as $w_1 x + b$")
        self._layer = layer
        name_widget(self, "Label").setAlignment(Qt.AlignmentFlag.AlignCenter)

    def finish(self, keep: bool = True) -> None:
        """Hands the keyboard back to the layer, unless it has gone elsewhere."""
        if self.isVisible():
            had_focus = self.hasFocus()
            self.hide()  # First, since losing the focus would finish it again.
            if had_focus:
                self._layer.setFocus()
            self._layer.finish_typing(self.text() if keep else None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (*ENTER, Qt.Key.Key_Escape):
            self.finish(keep=event.key() in ENTER)
        else:
            super().keyPressEvent(event)
            event.accept()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.finish()


def _pixel(point: QPointF) -> Floats:
    return np.array([point.x(), point.y()])


def _grips(shown: _Shown) -> dict[Grip, Floats]:
    return {} if shown.annotation.kind == "label" else {"at": shown.drawn.at, "end": shown.drawn.end}


def _moved(drag: _Drag, shift: Floats, snap: bool = True) -> Annotation:
    """The annotation with a part of it moved by some pixels. Without `snap`, it stays with its neuron."""
    _, annotation, placement, drawn = drag.shown
    low, high = np.reshape(placement.window, (2, 2))
    anchor, at, end = Anchor(annotation.at, annotation.neuron), drawn.at, drawn.end
    if annotation.kind == "label" and drag.grip == "whole":
        at = end
    if drag.grip != "end":
        at = (at + shift).clip(low, high)
        free = snap or not isinstance(placement, DrawingPlacement)
        anchor = placement.anchor_at(at, None if free else anchor)
    if drag.grip != "at":
        end = end + shift
    if annotation.kind == "highlight":
        if not isinstance(placement, SpacePlacement):
            return _spanning(annotation, *placement.span(at, end))
        rim = end + shift * (drag.grip == "at")  # A ring keeps its size as its centre moves.
        return _spanning(annotation, anchor, placement.anchor_at(rim, anchor))
    place = placement.to_pixels(anchor)
    assert place is not None
    across, down = ((end.clip(low, high) - place[:2]) / placement.unit).tolist()
    return replace(annotation, at=anchor.point, neuron=anchor.neuron, offset=(across, down))


def _usual(shown: _Shown, pixel: Floats) -> Annotation:
    """An arrow that points at a pixel, or a highlight around it."""
    placement, annotation = shown.placement, shown.annotation
    if annotation.kind == "arrow":
        far = pixel + 2 * USUAL_REACH
        inward = np.where(far == far.clip(*np.reshape(placement.window, (2, 2))), 1, -1)
        return _moved(_Drag(shown, "end", pixel), inward * USUAL_REACH)
    anchor = Anchor(annotation.at, annotation.neuron)
    middle, clearance = placement.to_pixels(anchor), placement.clearance(anchor)
    assert middle is not None
    reach = clearance * AROUND_NEURON if clearance else np.array([[-30, -30], [30, 30]])
    at, to = (placement.anchor_at(middle[:2] + corner, anchor) for corner in reach)
    return _spanning(annotation, anchor if isinstance(placement, SpacePlacement) else at, to)


def _spanning(highlight: Annotation, at: Anchor, to: Anchor) -> Annotation:
    return replace(highlight, at=at.point, neuron=at.neuron, to=to.point, to_neuron=to.neuron)
