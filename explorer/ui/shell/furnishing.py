"""Everything in the window but its two plots, which need not wait for all this to be imported and built."""

from explorer.ui import style
from explorer.ui.exporting import Exporter
from explorer.ui.panels.data.tables import Tables
from explorer.ui.panels.diagram import DiagramPanel
from explorer.ui.panels.equations import EquationsPanel
from explorer.ui.panels.error import ErrorPanel
from explorer.ui.panels.parameters import ParametersPanel
from explorer.ui.panels.training.menu import Trainer
from explorer.ui.shell import focus, layouts
from explorer.ui.shell.docks import Docks
from explorer.ui.shell.files import Files
from explorer.ui.shell.menus import add_menus
from explorer.ui.shell.window import MainWindow
from explorer.ui.teaching.talk.talk import Talk
from explorer.ui.topics.depth.examples import Examples


def furnish(window: MainWindow) -> None:
    workspace = window.workspace
    window.files = files = Files(window, workspace, window.settings)
    plots = {type(panel) for panel in window.panels}
    with style.suspend_style_sheet():
        for kind in layouts.KINDS:
            if kind not in plots:
                window.add_panel(kind(workspace))
    window.parameters, window.diagram = window.panel(ParametersPanel), window.panel(DiagramPanel)
    window.error, window.equations = window.panel(ErrorPanel), window.panel(EquationsPanel)
    window.docks = Docks(window)
    window.talk, window.exporter = Talk(window), Exporter(window)
    window.tables, window.trainer, window.examples = Tables(window), Trainer(window), Examples(window)
    add_menus(window)
    focus.FocusTracker(window)
    window.setAcceptDrops(True)
    window.parameters.target.brush_wanted.connect(window.plot2d.take_brush)
    window.parameters.target.table_wanted.connect(files.open_table)
    files.changed.connect(window.retitle)
    files.table_chosen.connect(window.tables.open)
    files.done.connect(window.show_status)
    files.noticed.connect(window.banner.show_info)
    window.docks.begin()
    workspace.opened.emit()
    workspace.changed.emit()
