"""A page of Python, to read and to select from."""

import re

from PySide6.QtGui import QFontDatabase, QSyntaxHighlighter, QTextDocument
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from explorer.figures.themes import Theme
from explorer.ui.widgets.painting import colour

_TOKENS = re.compile(
    r'(?P<remark>#.*|""".*""")|(?P<text>"[^"]*")|(?P<keyword>\b(?:as|class|def|for|from|import|in|return)\b)'
    r"|(?P<number>\b\d+(?:\.\d+)?(?:e[-+]\d+)?)"
)


class _Colours(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument, theme: Theme) -> None:
        super().__init__(document)
        self.theme = theme

    def highlightBlock(self, text: str) -> None:
        theme = self.theme
        colours = {
            "remark": theme.muted,
            "text": theme.series[1],
            "keyword": theme.lit,
            "number": theme.accent,
        }
        for token in _TOKENS.finditer(text):
            self.setFormat(token.start(), len(token[0]), colour(colours[str(token.lastgroup)]))


class Listing(QPlainTextEdit):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.setReadOnly(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setMinimumSize(200, 100)
        self.document().setDocumentMargin(10)
        # As a style sheet, since a change of theme resets the fonts of widgets.
        family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.setStyleSheet(f'QPlainTextEdit {{ font: 13px "{family}"; }}')
        self._colours = _Colours(self.document(), theme)

    def show_code(self, text: str, theme: Theme) -> None:
        """Stays where it was scrolled to, and keeps the selection if the text is the same."""
        if theme is not self._colours.theme:
            self._colours.theme = theme
            self._colours.rehighlight()
        if text != self.toPlainText():
            places = [(bar, bar.value()) for bar in (self.horizontalScrollBar(), self.verticalScrollBar())]
            self.setPlainText(text)
            for bar, place in places:
                bar.setValue(place)
