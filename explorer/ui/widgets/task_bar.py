"""The status bar's view of the running tasks."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from explorer.ui.tasks import Tasks
from explorer.ui.widgets.buttons import ToolButton
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.rows import hbox

STEPS = 1000


class TaskBar(QWidget):
    """Shows the progress of the kind of work last asked for, with a button that cancels that kind."""

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks, self._key = tasks, ""
        # Polled, so that work may yield as often as it likes.
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._refresh)
        tasks.changed.connect(self._refresh)
        self.text, self.bar, self._cancel = label(), QProgressBar(textVisible=False), ToolButton()
        self.bar.setFixedSize(160, 8)
        self._cancel.setText("Cancel")
        self._cancel.clicked.connect(lambda: tasks.cancel(self._key, keep_finished=True))
        # The status bar is as tall as its widgets, even hidden ones.
        self._cancel.setStyleSheet("padding: 0 4px")
        self.setFixedHeight(self.fontMetrics().height() + 4)
        hbox(None, self.text, self.bar, self._cancel, parent=self, margins=(0, 0, 4, 0))
        self._name("task")
        self.hide()

    def _name(self, key: str) -> None:
        self._key = key
        self.bar.setAccessibleName(f"{key.capitalize()} progress")
        self._cancel.setAccessibleName(f"Cancel {key}")

    def _refresh(self) -> None:
        shown = [task for task in self._tasks.running if task.title]
        self.setVisible(bool(shown))
        if not shown:
            self._timer.stop()
            return
        self._timer.start()
        self._name(shown[-1].key)
        task = next(task for task in shown if task.key == self._key)
        title = self.fontMetrics().elidedText(task.title, Qt.TextElideMode.ElideMiddle, 360)
        self.text.setText(f"{title} (and {len(shown) - 1} more)" if len(shown) > 1 else title)
        self.bar.setMaximum(STEPS if task.share else 0)
        self.bar.setValue(round(STEPS * (task.share or 0)))
