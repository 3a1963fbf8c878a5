"""A line across the window, for messages that belong to no field."""

from PySide6.QtWidgets import QPushButton, QSizePolicy, QToolBar

from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.controls import label


class Banner(QToolBar):
    def __init__(self) -> None:
        super().__init__(movable=False)
        self.setObjectName("banner")
        self.text = name_widget(label(wrap=True), "Message")
        self.text.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        dismiss = name_widget(QPushButton("Dismiss"), "Dismiss the message")
        dismiss.clicked.connect(self.hide)
        self.addWidget(self.text)
        self.addWidget(dismiss)

    def show_info(self, text: str, kind: str = "") -> None:
        self.text.setText(text)
        self.text.setObjectName(kind)
        self.text.style().polish(self.text)
        self.show()

    def show_error(self, text: str) -> None:
        self.show_info(text, "message")
