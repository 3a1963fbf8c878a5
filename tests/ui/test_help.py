"""The Help menu, by keys and clicks, and the menu paths that the project's words give."""

import re
import tomllib
from pathlib import Path

import pytest
from PySide6.QtCore import QObject, Qt, QUrl, Slot
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox

from explorer.figures.themes import DARK, LIGHT
from explorer.ui.commands import iter_commands
from explorer.ui.keys import native_keys
from explorer.ui.shell.help import CommandSearch, ManualPages
from tests.ui.driver import CTRL, LEFT, SHIFT, click, dialog, press, settle, share_of, wait_for

ROOT = Path(__file__).parents[2]
Key = Qt.Key


def choose_help(window, text):
    bar = window.menuBar()
    QTest.mouseClick(bar, LEFT, pos=bar.actionGeometry(bar.actions()[-1]).center())
    menu = QApplication.activePopupWidget()
    (action,) = (each for each in menu.actions() if each.text().replace("&", "") == text)
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())


def listed(search):
    items = map(search.list.topLevelItem, range(search.list.topLevelItemCount()))
    return {item.text(0): item.text(1) for item in items if not item.isHidden()}


def search_for(window, words):
    press(window, Key.Key_K, CTRL)
    search = dialog(window, CommandSearch)
    QTest.keyClicks(search.box, words)
    return search


def follow(pages, words):
    link = pages.document().find(words)
    link.setPosition(link.selectionStart() + 1)
    pages.setTextCursor(link)
    QTest.mouseClick(pages.viewport(), LEFT, pos=pages.cursorRect().center())
    QApplication.processEvents()


@pytest.fixture
def pages(window):
    press(window, Key.Key_F1, SHIFT)
    return dialog(window, ManualPages)


def test_the_search_runs_the_command_that_the_arrows_choose(window):
    search = search_for(window, "layout VIEW")
    assert list(listed(search)) == [f"View ▸ {name} layout" for name in ("Explore", "Build", "Train")]
    QTest.keyClick(search.box, Key.Key_Down)
    QTest.keyClick(search.box, Key.Key_Return)
    wait_for(lambda: window.docks.request.name)
    assert window.docks.request.name == "build"


def test_a_command_is_chosen_before_the_panel_of_its_name(window):
    search = search_for(window, "compare shapes")
    assert len(listed(search)) == 2 and search.list.currentItem().text(0).startswith("Topics")


def test_a_panels_picture_is_listed_last(window):
    dict(iter_commands(window.commands))["Topics ▸ Approximation ▸ How many neurons do I need?"].run()
    wait_for(lambda: window.docks.is_in_front("answer"))
    settle(window)
    search = search_for(window, "how many neurons")
    assert [place.split(" ▸ ")[0] for place in listed(search)] == ["Topics", "View", "File", "File"]
    assert search.list.currentItem().text(0).startswith("Topics")


def test_the_glossary_is_in_the_menu(window):
    choose_help(window, "Glossary")
    assert dialog(window, ManualPages).toPlainText().startswith("Glossary")


@pytest.mark.parametrize(("words", "count"), [("redo", 1), ("no such thing", 0)])
def test_enter_does_nothing_without_a_command_that_can_run(window, words, count):
    search = search_for(window, words)
    QTest.keyClick(search.box, Key.Key_Return)
    assert search.isVisible() and len(listed(search)) == count
    QTest.keyClick(search.box, Key.Key_Escape)
    assert not search.isVisible()


def test_the_list_of_keys(window):
    choose_help(window, "List of keys")
    keys = listed(dialog(window, CommandSearch))
    assert all(keys.values())
    assert keys["Edit ▸ Redo"] == native_keys("Ctrl+Shift+Z or Ctrl+Y")
    assert keys["Edit ▸ Wire to…"] == "W in the Network panel"
    assert keys["Talk ▸ Duplicate step"] == native_keys("Ctrl+D in the Steps panel")


def test_a_link_goes_to_its_heading_and_back_returns_to_the_same_place(window, pages):
    pages.window().resize(700, 400)
    follow(pages, "keys")
    assert pages.toPlainText().startswith("The window")
    assert pages.cursorForPosition(pages.viewport().rect().topLeft()).block().text() == "Keys"
    bar = pages.verticalScrollBar()
    QTest.keyClick(pages, Key.Key_PageUp)
    place = bar.value()
    click(window, "Contents")
    assert pages.toPlainText().startswith("The nn-explorer manual")
    click(window, "Back")
    assert pages.toPlainText().startswith("The window") and bar.value() == place > 0


def test_pictures_show_and_fit_a_narrow_page(pages):
    pages.window().resize(600, 700)
    follow(pages, "A student's")
    pages.verticalScrollBar().setValue(150)
    assert share_of(pages.viewport().grab().toImage(), LIGHT.positive) > 0.0005
    assert pages.horizontalScrollBar().maximum() == 0


def test_a_table_shows_a_formula_as_it_is_typed(pages):
    follow(pages, "Formulas")
    assert "|x|" in pages.toPlainText() and "\\|" not in pages.toPlainText()


def test_there_is_one_manual_and_it_follows_the_theme(window, pages):
    window.set_theme(DARK)
    settle(window)
    choose_help(window, "Manual")
    assert window.findChildren(ManualPages) == [pages]
    assert pages.document().find("A student's").charFormat().foreground().color().name() == DARK.accent
    picture = pages.viewport().grab().toImage()
    assert share_of(picture, DARK.paper) > 0.7 and share_of(picture, LIGHT.panel) < 0.03


def test_the_log_folder_opens(window, tmp_path):
    opened = []

    class Desktop(QObject):
        @Slot(QUrl)
        def show(self, url):
            opened.append(Path(url.toLocalFile()))

    desktop = Desktop()
    QDesktopServices.setUrlHandler("file", desktop, "show")
    try:
        choose_help(window, "Open the log folder")
    finally:
        QDesktopServices.unsetUrlHandler("file")
    assert opened == [tmp_path / "settings"] and opened[0].is_dir()


def test_about_gives_the_version(window):
    choose_help(window, "About nn-explorer")
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert f"nn-explorer {version}" in dialog(window, QMessageBox).text()
    QTest.keyClick(dialog(window, QDialog), Key.Key_Return)
    assert not any(each.isVisible() for each in window.findChildren(QDialog))


def test_every_menu_path_in_the_manual_the_lessons_and_the_messages_exists(window):
    places = [place.split(" ▸ ") for place, _ in iter_commands(window.commands)]
    paths = {" ▸ ".join(place[:end]) for place in places for end in range(2, len(place) + 1)}
    known = re.compile(
        "|".join(rf"\b{re.escape(path)}(?!\w)" for path in sorted(paths, key=len, reverse=True))
    )
    patterns = "README.md", "docs/*.md", "resources/**/*.toml", "explorer/**/*.py"
    files = {path for pattern in patterns for path in ROOT.glob(pattern)} - {ROOT / "docs/changelog.md"}
    found, wrong = 0, []
    for path in files:
        if "▸" in (text := path.read_text("utf-8")):
            rest, count = known.subn("PATH", " ".join(text.split()))
            found += count
            wrong += [(path.name, words) for words in re.findall(r"\w+ ▸ \w+", rest)]
    assert found > 20 and wrong == []
