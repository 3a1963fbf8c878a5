"""The window's commands, as one table."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from explorer.document.annotations import AnnotationKind
from explorer.document.document import blank_document, default_document
from explorer.figures.themes import DARK, LIGHT
from explorer.ui.commands import Command, Entry, Submenu
from explorer.ui.editor.actions import editor_menus
from explorer.ui.exporting import Exporter
from explorer.ui.panels.annotations import TOOLS
from explorer.ui.panels.code.dock import CodePanel
from explorer.ui.panels.diagram import DiagramPanel
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.panels.training.dock import TrainingPanel
from explorer.ui.shell import help
from explorer.ui.shell.focus import next_dock
from explorer.ui.shell.pictures import copy_picture, save_picture
from explorer.ui.shell.shell import Shell
from explorer.ui.shell.tables import Tables
from explorer.ui.shell.topic import WindowTopic


def command_table(
    shell: Shell,
    topics: Sequence[WindowTopic],
    tables: Tables,
    exporter: Exporter,
    lessons: Sequence[Entry],
    talk: Sequence[Entry],
) -> list[Submenu]:
    workspace, files = shell.workspace, shell.files
    editor = editor_menus(workspace, lambda: shell.panel(DiagramPanel).editor)

    def training() -> TrainingPanel:
        # The playground has the same buttons, and the panel would cover it.
        return (shell.panel if shell.docks.is_in_front("playground") else shell.reveal)(TrainingPanel)

    def search(keyed: bool) -> None:
        help.CommandSearch(shell, workspace, table, keyed).open()

    def toggle_theme() -> None:
        shell.set_theme(LIGHT if workspace.theme is DARK else DARK)

    file: list[Entry] = [
        Command("&New empty network", "Ctrl+N", lambda: files.new(blank_document())),
        Command("New &towers", "Ctrl+Shift+N", lambda: files.new(default_document())),
        Command("&Open…", "Ctrl+O", files.open),
        Submenu("Open &recent", partial(_recent_files, shell)),
        Command("Open a table of &data…", "Ctrl+Shift+O", files.open_table),
        Command("Paste a tab&le", "Ctrl+Shift+V", tables.paste),
        Command("Recover &unsaved work", "", files.recover),
        None,
        Command("&Save", "Ctrl+S", files.save),
        Command("Save &as…", "Ctrl+Shift+S", files.save_as),
        None,
        Command("&Export…", "Ctrl+E", exporter.open),
        Command("Copy &figure", "Ctrl+Shift+C", exporter.copy),
        Submenu("Save &picture of", partial(_pictures, shell, save_picture)),
        Submenu("&Copy picture of", partial(_pictures, shell, copy_picture)),
        None,
        Command("&Quit", "Ctrl+Q", shell.close),
    ]
    edit: list[Entry] = [
        Command("&Undo", "Ctrl+Z", workspace.undo, lambda: workspace.history.can_undo),
        Command("&Redo", "Ctrl+Shift+Z; Ctrl+Y", workspace.redo, lambda: workspace.history.can_redo),
        None,
        *editor.selection,
        None,
        *editor.whole,
        None,
        Submenu("Ann&otate", _annotation_commands(shell)),
    ]
    view: list[Entry] = [
        Command("&Explore layout", "Ctrl+1", lambda: shell.arrange("explore")),
        Command("&Build layout", "Ctrl+2", lambda: shell.arrange("build")),
        Command("T&rain layout", "Ctrl+4", lambda: shell.arrange("train")),
        None,
        Submenu("&Panels", partial(_panels, shell)),
        Command("&Next panel", "F8; Ctrl+Tab", partial(next_dock, shell, 1)),
        Command("Pre&vious panel", "Shift+F8; Ctrl+Shift+Tab", partial(next_dock, shell, -1)),
        Command("Network as &code", "Ctrl+Shift+K", lambda: shell.reveal(CodePanel).listing.setFocus()),
        None,
        *editor.viewing,
        Command("Ax&is and colour ranges…", "", partial(_ask_for_ranges, shell)),
        None,
        Command("&Dark theme", "Ctrl+T", toggle_theme, checked=lambda: workspace.theme is DARK),
    ]
    train = [
        Command("&Train or pause", "Ctrl+R", lambda: training().toggle(), control="training"),
        Command("&Step", "Ctrl+.", lambda: training().step(), control="training"),
        Command("&Re-initialise", "Ctrl+Shift+R", lambda: training().reinitialise(), control="training"),
        Command("&Compare side by side", "", lambda: training().compare(), control="training"),
    ]
    helping: list[Entry] = [
        Command("&Manual", "Shift+F1", partial(help.show_manual, shell)),
        Command("&Glossary", "", partial(help.show_manual, shell, "glossary.md")),
        Command("List of &keys", "", partial(search, keyed=True)),
        Command("&Find a command…", "Ctrl+K", partial(search, keyed=False)),
        None,
        Command("Open the &log folder", "", partial(_open_log_folder, shell)),
        Command("&About nn-explorer", "", partial(help.show_about, shell)),
    ]
    by_topic = [Submenu(topic.menu, topic.commands(shell)) for topic in topics]
    table = [
        Submenu("&File", file),
        Submenu("&Edit", edit),
        Submenu("&View", view),
        Submenu("T&opics", [Submenu("&Training", train), *by_topic]),
        Submenu("&Lessons", lessons),
        Submenu("&Talk", talk),
        Submenu("&Help", helping),
    ]
    return table


def _figures(shell: Shell) -> list[ResultPanel]:
    """The panels in sight that can be annotated. The one with the focus is first, and else a main plot."""
    panels = (dock.panel for dock in shell.docks.in_front)
    figures = [panel for panel in panels if isinstance(panel, ResultPanel) and panel.layer]
    focused = shell.focusWidget() or shell
    return sorted(figures, key=lambda panel: (not panel.isAncestorOf(focused), panel.id not in ("2d", "3d")))


def _annotation_commands(shell: Shell) -> list[Entry]:
    workspace = shell.workspace

    def take_tool(kind: AnnotationKind) -> None:
        layers = [panel.layer for panel in _figures(shell) if panel.layer]
        for layer in reversed(layers):  # The last to take it gets the keyboard.
            layer.take_tool(kind, layers)
        if not layers:
            shell.show_status("There is no plot or diagram in sight to annotate.")

    def select_next() -> None:
        panels = _figures(shell)
        onward = sorted(panels, key=lambda panel: (panel.id <= panels[0].id, panel.id))
        if not any(panel.layer and panel.layer.select_next() for panel in (*panels[:1], *onward)):
            shell.show_status("There is no annotation in sight.")

    def any_there() -> bool:
        return bool(workspace.scene.annotations)

    return [
        *(Command(text, "", partial(take_tool, kind)) for kind, (text, _) in TOOLS.items()),
        None,
        Command("Select the &next annotation", "F4", select_next, any_there),
        Command(
            "&Remove all annotations",
            "",
            lambda: workspace.edit(replace(workspace.scene, annotations=())),
            any_there,
        ),
    ]


def _ask_for_ranges(shell: Shell) -> None:
    if panel := next((panel for panel in _figures(shell) if panel.has_ranges), None):
        panel.ask_for_ranges()
    else:
        shell.show_status("There is no plot in sight whose ranges could be set.")


def _panels(shell: Shell) -> Iterator[Command]:
    """Each brings its panel to the front. Those that do not apply to the scene are left out."""
    docks = shell.docks
    for spec in sorted(docks.specs.values(), key=lambda spec: (spec.role != "controls", spec.title)):
        if spec.role != "text" and spec.id != "gallery" and spec.is_offered(shell.workspace.document):
            yield Command(
                spec.title, "", partial(docks.toggle, spec.id), checked=partial(docks.is_in_front, spec.id)
            )


def _recent_files(shell: Shell) -> Iterator[Command]:
    for path in shell.files.recent:
        yield Command(
            f"{path.name}  ·  {path.parent}".replace("&", "&&"), "", partial(shell.files.open, path)
        )
    if not shell.files.recent:
        yield Command("No files yet", "", lambda: None, lambda: False)


def _pictures(shell: Shell, act: Callable[..., object]) -> Iterator[Command]:
    for dock in shell.docks.in_front:
        yield Command(dock.spec.title, "", partial(act, shell, dock.panel))
    yield Command("The whole window", "", partial(act, shell, None))


def _open_log_folder(shell: Shell) -> None:
    folder = Path(shell.settings.fileName()).parent
    help.open_folder(folder)
    shell.banner.show_info(f"The logs, errors.log and crashes.log, are kept in {folder}")
