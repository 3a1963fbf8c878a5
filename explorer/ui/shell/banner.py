"""A line across the window, for messages that belong to no field."""

from PySide6.QtWidgets import QPushButton, QSizePolicy, QToolBar

from explorer.ui.widgets.buttons import named
from explorer.ui.widgets.controls import label


class Banner(QToolBar):
    def __init__(self) -> None:
        super().__init__(movable=False)
        self.setObjectName("banner")
        self.text = named(label(wrap=True), "Message")
        self.text.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        dismiss = named(QPushButton("Dismiss"), "Dismiss the message")
        dismiss.clicked.connect(self.hide)
        self.addWidget(self.text)
        self.addWidget(dismiss)

    def inform(self, text: str, kind: str = "") -> None:
        self.text.setText(text)
        self.text.setObjectName(kind)
        self.text.style().polish(self.text)
        self.show()

    def complain(self, text: str) -> None:
        self.inform(text, "message")
