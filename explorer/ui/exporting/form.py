"""The fields of the export dialog."""

import dataclasses

from msgspec.structs import replace
from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QLineEdit,
    QWidget,
)

from explorer.document.document import Document
from explorer.document.scene import Scene
from explorer.document.view import DIALECTS
from explorer.engine.sweeps import Sweep, sweeps
from explorer.errors import InputError
from explorer.export.formats import FORMATS
from explorer.export.request import COLUMN_TEXT, SIZES, ExportOptions, ExportRequest, exported_scene
from explorer.targets.domain import number
from explorer.topics.registry import VIEWS
from explorer.ui.exporting.fields import Fields, FileChoice, choice, number_box, recall, remember
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.choices import choose, offer
from explorer.ui.widgets.controls import format_for_box, label

KINDS = {
    **{suffix: FORMATS[suffix] for suffix in ("png", "svg", "pdf", "gif")},
    "frames.pdf": "PDF, a page per frame",
    "steps.pdf": "PDF deck, a page per step",
    **{suffix: FORMATS[suffix] for suffix in ("pptx", "html", "tex", "csv", "onnx", "py")},
}
"""Each ends with its suffix."""
ANIMATED, DECKS, TEXTS = ("gif", "frames.pdf"), ("pptx", "steps.pdf"), ("tex", "csv")
NETWORKS = ("onnx", "py")
"""These hold the network itself, so no look applies."""
RASTERS = ("png", "gif", "pptx")
PRESETS = {"16:9": "Slide, 16:9", "4:3": "Slide, 4:3", "half-slide": "Half slide", "column": "Paper column"}


class ExportForm(Fields):
    changed = Signal()

    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self._settings, usual = settings, ExportOptions()
        self._offered: dict[str, Sweep] = {}

        self.kind, self.step = choice("Format", KINDS), choice("Show", {})
        self.dialect = choice("Library", dict(DIALECTS.items()))
        self.template = FileChoice("Template", "PowerPoint templates (*.pptx *.potx)", settings)
        self.panels = {name: name_widget(QCheckBox(kind.title), kind.title) for name, kind in VIEWS.items()}
        self.preset = choice("Size", PRESETS | {"custom": "Custom"})
        self.sides = [
            number_box(name, f"{side:.4g}")
            for name, side in zip(("Width", "Height"), usual.size, strict=True)
        ]
        self.dpi, self.pixels = number_box("DPI", format_for_box(usual.dpi)), label(kind="muted")
        self.theme = choice("Colours", {"light": "Light", "dark": "Dark"})
        self.transparent = name_widget(QCheckBox("Transparent"), "Transparent", "Leave out the background")
        self.text_size, self.title = (
            number_box("Text size", format_for_box(usual.text_size)),
            name_widget(QLineEdit(), "Title"),
        )
        self.axes = [
            name_widget(QLineEdit(placeholderText=axis), f"Name of the {axis} axis") for axis in "xyz"
        ]
        self.slider, self.ends, self.frames = (
            choice("Slider", {}),
            [number_box("From"), number_box("To")],
            number_box("Frames", "60"),
        )

        self._boxes = QWidget()
        self._grid = QGridLayout(self._boxes)
        self._grid.setContentsMargins(0, 2, 0, 2)
        for box in self.panels.values():
            box.setParent(self._boxes)
        self._add("Format", self.kind)
        self._add("Library", self.dialect)
        self._add("Template", self.template)
        self._add("Show", self.step)
        self._add("Panels", self._boxes)
        self._add("Slider", self.slider)
        self._add("From", self.ends[0], "to", self.ends[1], None)
        self._add("Frames", self.frames, None)
        self._add("Size", self.preset)
        self._add("", self.sides[0], "×", self.sides[1], "inches", None)
        self._add("DPI", self.dpi, self.pixels, None)
        self._add("Colours", self.theme, self.transparent)
        self._add("Text size", self.text_size, "points", None)
        self._add("Title", self.title)
        self._add("Axis names", *self.axes)

        self._kept: list[QWidget] = [self.kind, *self.panels.values(), self.preset, *self.sides, self.dpi]
        self._kept += [self.theme, self.transparent, self.text_size, self.title, *self.axes, self.frames]
        self._kept.append(self.dialect)
        recall(self._kept, settings)
        self._wanted = str(settings.value("export/sweep", "")).split(" ")
        self.preset.activated.connect(self._take_preset)
        self.slider.activated.connect(self._take_slider)
        self.template.chosen.connect(self.changed)
        for side in self.sides:
            side.textEdited.connect(lambda: choose(self.preset, "custom"))
        # Only what the user does counts as a change.
        for menu in self.findChildren(QComboBox):
            menu.activated.connect(self.changed)
        for line in self.findChildren(QLineEdit):
            line.textEdited.connect(self.changed)
        for tick in self.findChildren(QCheckBox):
            tick.clicked.connect(self.changed)

    @property
    def format(self) -> str:
        """One of KINDS."""
        return str(self.kind.currentData())

    def read(self, document: Document) -> ExportRequest | None:
        """Shows the fields that apply, and gives what they ask for, or says beside one what is wrong."""
        kind, steps = self.format, document.steps
        offer(
            self.step, {"0": "As on screen"} | {str(k): f"Step {k}: {s.name}" for k, s in enumerate(steps, 1)}
        )
        page = kind == "html"
        whole = page or kind in DECKS
        step = "all" if steps and whole else int(self.step.currentData()) or None if steps else None
        scene, drawn = exported_scene(document, ExportRequest(step=step))[0], kind not in TEXTS + NETWORKS
        template = self.template.path if kind == "pptx" else ""
        for field, applies in {
            self.template: kind == "pptx",
            self.step: bool(steps) and not whole,
            self.dialect: kind == "py",
            self._boxes: drawn and not step,
            **dict.fromkeys([self.slider, self.ends[0], self.frames], kind in ANIMATED),
            **dict.fromkeys([self.preset, self.sides[0], self.dpi], drawn and not template and not page),
            self.text_size: drawn and not page,
            self.theme: (drawn and not template) or kind == "tex",
            self.title: page or ((drawn or kind == "tex") and step != "all"),
            self.axes[0]: drawn or kind == "csv",
        }.items():
            self._show_row(field, applies)
        # A GIF has no partial transparency.
        self.transparent.setEnabled(kind != "gif" and not page)
        self._clear_messages()
        if kind in NETWORKS:
            return ExportRequest(step=step, dialect=self.dialect.currentData() if kind == "py" else None)
        try:
            options = self.options(scene, bool(step), bool(template)) if drawn else self._words()
            order = ExportRequest(options, step=step, template=template)
            return self._with_sweep(order, scene) if kind in ANIMATED else order
        except InputError:
            return None

    def options(self, scene: Scene, own_panels: bool, on_template: bool = False) -> ExportOptions:
        """Reads the options one field at a time, so that a refusal is known to be about that one."""
        fitting = [name for name, kind in VIEWS.items() if kind.applies(scene)]
        if not any(self.panels[name].isChecked() for name in fitting):
            self.panels[fitting[0]].setChecked(True)
        for name, tick in self.panels.items():
            self._grid.removeWidget(tick)
            if name in fitting:
                self._grid.addWidget(tick, *divmod(fitting.index(name), 2))
            tick.setVisible(name in fitting)
        panels = () if own_panels else tuple(name for name in fitting if self.panels[name].isChecked())
        options = replace(self._words(), panels=panels)
        if self.format == "html":  # A page chooses its own sizes.
            return replace(options, transparent=False)
        with self._about(self.text_size):
            options = _check_options(options, text_size=number(self.text_size.text()))
        if on_template:  # The other fields are hidden, so nothing in them may count.
            return replace(options, transparent=False)
        self.pixels.clear()
        preset = SIZES.get(self.preset.currentData())
        for axis, box in enumerate(self.sides):
            with self._about(box):
                size = list(options.size)
                size[axis] = preset[axis] if preset else number(box.text())
                options = _check_options(options, size=tuple(size))
        with self._about(self.dpi):
            options = _check_options(options, dpi=number(self.dpi.text()))
            if self.format in RASTERS:
                least = "at least " if self.format == "pptx" else ""
                self.pixels.setText(least + "{:,} × {:,} pixels".format(*options.resolution))
        return options

    def remember(self) -> None:
        remember(self._kept, self._settings)
        if self._offered:
            sweep = [self.slider.currentData(), *(end.text().replace(" ", "") for end in self.ends)]
            self._settings.setValue("export/sweep", " ".join(sweep))
        self._settings.sync()

    def _words(self) -> ExportOptions:
        x, y, z = (axis.text() for axis in self.axes)
        theme, clear = self.theme.currentData(), self.transparent.isChecked() and self.format != "gif"
        return ExportOptions(theme=theme, transparent=clear, title=self.title.text(), axis_names=(x, y, z))

    def _offer(self, offered: dict[str, Sweep]) -> None:
        before, self._offered = self.slider.currentData(), offered
        offer(self.slider, {name: sweep.label for name, sweep in offered.items()})
        if self._wanted[0] in offered:
            (name, *ends), self._wanted = self._wanted, [""]
            choose(self.slider, name)
            for box, text in zip(self.ends, ends, strict=False):
                box.setText(text)
        elif offered and before != self.slider.currentData():
            self._take_slider()

    def _with_sweep(self, order: ExportRequest, scene: Scene) -> ExportRequest:
        with self._about(self.slider):
            self._offer(sweeps(scene))
            if not self._offered:
                raise InputError("There is no slider to animate. Select a neuron or a link in the diagram.")
        sweep, ends = self._offered[self.slider.currentData()], []
        for box in self.ends:
            with self._about(box):
                ends.append(number(box.text()))
        with self._about(self.ends[sweep.limits[0] <= ends[0] <= sweep.limits[1]]):
            sweep = dataclasses.replace(sweep, start=ends[0], stop=ends[1])
        with self._about(self.frames):
            frames = number(self.frames.text())
            sweep = dataclasses.replace(sweep, frames=0 if frames % 1 else int(frames))
        return dataclasses.replace(order, sweep=f"{sweep.name}={ends[0]!r}:{ends[1]!r}", frames=sweep.frames)

    def _take_slider(self) -> None:
        sweep = self._offered[self.slider.currentData()]
        for box, end in zip(self.ends, (sweep.start, sweep.stop), strict=True):
            box.setText(format_for_box(end))

    def _take_preset(self) -> None:
        if (preset := self.preset.currentData()) in SIZES:
            for box, side in zip(self.sides, SIZES[preset], strict=True):
                box.setText(f"{side:.4g}")
            if self.text_size.text() in (
                sizes := (format_for_box(ExportOptions().text_size), format_for_box(COLUMN_TEXT))
            ):
                self.text_size.setText(sizes[preset == "column"])


def _check_options(options: ExportOptions, **changes: object) -> ExportOptions:
    options = replace(options, **changes)
    options.check()
    return options
