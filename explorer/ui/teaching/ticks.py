"""What a student has done, kept across restarts."""

from PySide6.QtCore import QObject, QSettings, Signal


class Ticks(QObject):
    """The steps that are done in each lesson, by a key of the lesson's such as `lesson-5`."""

    changed = Signal()

    def __init__(self, settings: QSettings, parent: QObject) -> None:
        super().__init__(parent)
        self._settings = settings

    def of(self, key: str) -> set[int]:
        """The indices of the steps that are done."""
        return {
            int(word) for word in str(self._settings.value(f"ticks/{key}", "")).split() if word.isdecimal()
        }

    @property
    def place(self) -> tuple[str, int]:
        """Where the student left off: the key of a lesson or an exercise, and the index of a step."""
        key, _, index = str(self._settings.value("place", "")).partition(" ")
        return key, int(index) if index.isdecimal() else 0

    def keep_place(self, key: str, index: int = 0) -> None:
        self._settings.setValue("place", f"{key} {index}")

    def add(self, key: str, index: int) -> None:
        if index not in (done := self.of(key)):
            self._settings.setValue(f"ticks/{key}", " ".join(map(str, sorted({*done, index}))))
            self.changed.emit()
