"""How the widgets look in a theme."""

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QApplication

from explorer.figures.themes import Theme
from explorer.resources import RESOURCES
from explorer.ui.widgets.painting import colour, font

_SHEET = """
QMainWindow::separator {{ background: {t.rule}; width: 3px; height: 3px; }}
QMainWindow::separator:hover {{ background: {t.accent}; }}
#header {{ background: {t.panel}; }}
#header #title, #heading {{ font-weight: 600; }}
#banner {{ background: {t.paper}; border: none; border-bottom: 1px solid {t.rule}; padding: 4px 10px; }}
#readout {{ background: {t.paper}; border: 1px solid {t.muted}; border-radius: 5px; padding: 3px 5px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QFileDialog QToolButton {{ background: #c4c9d4; }}
#muted {{ color: {t.muted}; }}
#message {{ color: {t.alert}; }}
#badge {{ color: {t.muted}; font-style: italic; }}
#figure {{ font-size: 20px; font-weight: 600; }}
QLineEdit {{ background: {t.paper}; border: 1px solid {t.rule}; border-radius: 5px; padding: 4px 5px; }}
QLineEdit:focus {{ border-color: {t.accent}; }}
QLineEdit[wrong="true"] {{ border-color: {t.alert}; }}
QPlainTextEdit[wrong="true"] {{ border: 1px solid {t.alert}; }}
QLineEdit:disabled {{ background: {t.panel}; }}
QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 3px; }}
QToolButton:hover {{ background: {t.rule}; }}
QToolButton:focus {{ border-color: {t.accent}; }}
QToolButton#tool:checked {{ background: {t.rule}; border-color: {t.accent}; }}
QToolButton::menu-indicator {{ width: 0; }}
QToolButton#choice {{ border-color: {t.rule}; background: {t.paper}; padding: 4px 8px; }}
QToolButton#choice:focus {{ border-color: {t.ink}; }}
QToolButton#choice:checked {{ background: {t.accent}; color: {t.paper}; }}
QTableView {{ border: 1px solid {t.rule}; gridline-color: {t.rule}; selection-background-color: {t.lit}; }}
QHeaderView::section, QTableCornerButton::section {{ background: {t.panel}; border: none; padding: 2px 8px; }}
QTableView QLineEdit {{ border-radius: 0; padding: 0; }}
QCheckBox::indicator, QListView::indicator {{
    width: 13px; height: 13px; border: 1px solid {t.muted}; border-radius: 4px; }}
QCheckBox::indicator:unchecked, QListView::indicator:unchecked {{ background: {t.paper}; }}
QCheckBox::indicator:checked, QListView::indicator:checked {{
    background: {t.accent}; border-color: {t.accent}; image: url("{tick}"); }}
QCheckBox::indicator:focus {{ border-color: {t.ink}; }}
QCheckBox:focus {{ color: {t.accent}; }}
QCheckBox::indicator:disabled {{ background: {t.rule}; border-color: {t.rule}; }}
QSlider {{ min-height: 22px; }}
QSlider::groove:horizontal {{ height: 4px; border-radius: 2px; background: {t.rule}; }}
QSlider::sub-page:horizontal {{ border-radius: 2px; background: {t.accent}; }}
QSlider::handle:horizontal {{
    width: 12px; margin: -6px 0; border: 2px solid {t.accent}; border-radius: 8px; background: {t.paper};
}}
QSlider::handle:horizontal:focus, QSlider::handle:horizontal:hover {{ background: {t.accent}; }}
#marked {{ min-height: 16px; padding-bottom: 12px; }}
#marked::sub-page:horizontal, QSlider::sub-page:horizontal:disabled {{ background: {t.rule}; }}
QSlider::handle:horizontal:disabled {{ border-color: {t.rule}; }}
QProgressBar {{ border: none; border-radius: 4px; background: {t.rule}; }}
QProgressBar::chunk {{ border-radius: 4px; background: {t.accent}; }}
#page {{ background: {t.paper}; }}
#task {{ background: {t.panel}; border-left: 3px solid {t.accent}; }}
#primary {{ background: {t.accent}; color: {t.paper}; font-weight: 600; }}
#primary {{ border: 2px solid {t.accent}; border-radius: 5px; padding: 3px 10px; }}
#primary:focus, #primary:hover {{ border-color: {t.ink}; }}
QToolButton#pip {{ padding: 0; border-radius: 11px; }}
QToolButton#pip:checked {{ background: {t.accent}; color: {t.paper}; }}
QMenu {{ background: {t.paper}; border: 1px solid {t.muted}; padding: 3px 0; }}
QMenu::item:selected {{ background: {t.accent}; color: {t.paper}; }}
QMenu::separator {{ height: 1px; margin: 3px 8px; background: {t.rule}; }}
QMenuBar {{ border-bottom: 1px solid {t.rule}; }}
QStatusBar {{ border-top: 1px solid {t.rule}; }}
QStatusBar::item {{ border: none; }}
"""


def apply(theme: Theme) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    role = QPalette.ColorRole
    palette = QPalette(colour(theme.panel), colour(theme.panel))
    for name, roles in (
        (theme.paper, (role.Base, role.HighlightedText, role.ToolTipBase)),
        (theme.panel, (role.AlternateBase,)),
        (theme.ink, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (theme.accent, (role.Highlight, role.Accent, role.Link)),
        (theme.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, colour(name))
    for each in (role.Text, role.WindowText, role.ButtonText, role.PlaceholderText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, colour(theme.muted + "90"))
    application.setStyleSheet("")
    application.setStyle("Fusion")
    application.setFont(font(13))
    application.setPalette(palette)
    application.setStyleSheet(_SHEET.format(t=theme, tick=(RESOURCES / "tick.svg").as_posix()))
