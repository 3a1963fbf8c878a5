"""The formula typeset, to show how it was read."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel, QSizePolicy

from explorer.engine.worker import Job
from explorer.figures.marks import Pixels
from explorer.figures.text.typeset import typeset
from explorer.targets.formula import Formula
from explorer.targets.target import Target
from explorer.ui.workspace import Workspace

SIZE = 19
LOWEST, TALLEST = 52, 96
"""Pixels. It grows only for sums, cases and the like, so that the fields below it mostly stay put."""
DELAY_MS = 400
"""Milliseconds. Typesetting begins by importing Matplotlib, which the first 3-D plot should not wait for."""


class FormulaPreview(QLabel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignCenter)
        self.setAccessibleName("The formula as it was read")
        self.setFixedHeight(LOWEST)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._workspace = workspace
        self._formula: Formula | None = None
        self._asked: object = None
        self._held = True
        workspace.changed.connect(self._refresh)

    def show_formula(self, target: Target | None) -> None:
        self._formula = target if isinstance(target, Formula) else None
        self._refresh()

    def resizeEvent(self, _: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        ratio = self.devicePixelRatio()
        wanted = (self._formula, self._workspace.theme.ink, self.width() * ratio, TALLEST * ratio)
        if wanted != self._asked and self.isVisible() and not self._held:
            self._asked = wanted
            self._workspace.worker.submit(self._show, self._typeset(*wanted, SIZE * ratio), urgent=False)

    def showEvent(self, _: object) -> None:
        if self._held:
            QTimer.singleShot(DELAY_MS, self, self._release)
        self._refresh()

    def _release(self) -> None:
        self._held = False
        self._refresh()

    @staticmethod
    def _typeset(formula: Formula | None, ink: str, width: float, height: float, size: float) -> Job:
        if not formula:
            yield (None,)
            return
        pixels = typeset(formula.latex, size, ink)
        fit = min(width / pixels.shape[1], height / pixels.shape[0])
        yield (pixels if fit >= 1 else typeset(formula.latex, max(size * fit * 0.98, 3), ink),)

    def _show(self, outcome: tuple[Pixels | None]) -> None:
        (pixels,) = outcome
        picture = QPixmap()
        if pixels is not None:
            rows, columns, _ = pixels.shape
            picture = QPixmap(QImage(pixels.data, columns, rows, QImage.Format.Format_RGBA8888))
            picture.setDevicePixelRatio(self.devicePixelRatio())
        self.setFixedHeight(max(LOWEST, round(picture.deviceIndependentSize().height())))
        self.setPixmap(picture)
