"""The editor's commands as one table, for the Edit and View menus, the context menu and the keys."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from explorer.document import arrangement, clipboard
from explorer.figures.diagram.captions import describe_activation
from explorer.figures.names import missing_lifts
from explorer.network.activations import FAMILIES
from explorer.ui.editor.commands import Commands
from explorer.ui.editor.palette import ITEMS, Palette
from explorer.ui.shell.commands import Command, action_for, offer

ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}


class Actions:
    """Their keys work while the canvas has the focus, so that boxes and tables keep theirs."""

    def __init__(self, palette: Palette) -> None:
        self._canvas = canvas = palette.canvas
        do, make = Commands(canvas), self._make

        def neurons() -> bool:
            return bool(canvas.workspace.scene.view.selected)

        def anything() -> bool:
            return neurons() or bool(canvas.workspace.scene.view.selected_links)

        add, activation = QMenu("Add", canvas), QMenu("Acti&vation", canvas)
        for digit, (item, title) in enumerate(ITEMS.items(), 1):
            add.addAction(make(Command(title, str(digit), partial(palette.add, item), control="structure")))
        self.lifts = add.addMenu("Lift")
        self.lifts.aboutToShow.connect(partial(self._list_lifts, do))
        for family in FAMILIES:
            for name in family:
                activation.addAction(describe_activation(name), partial(do.activate, name))
            activation.addSeparator()
        offer(activation.menuAction(), canvas.workspace, "activations", neurons)
        offer(add.menuAction(), canvas.workspace, "structure", None)
        sections: list[list[Command | QMenu]] = [
            [
                Command("Cu&t", "Ctrl+X", partial(do.copy, cut=True), neurons, control="structure"),
                Command("&Copy", "Ctrl+C", do.copy, neurons),
                Command("&Paste", "Ctrl+V", do.paste, control="structure"),
                Command(
                    "Dup&licate",
                    "Ctrl+D",
                    partial(do.on_selection, clipboard.duplicate_neurons),
                    neurons,
                    control="structure",
                ),
                Command("&Delete", "Del; Backspace", do.delete, anything, control="structure"),
            ],
            [
                add,
                activation,
                Command("Type the weight or &bias", "Return; Enter; F2", do.enter, anything),
                Command("Free&ze", "Z", partial(do.freeze, True), anything),
                Command("Un&freeze", "Shift+Z", partial(do.freeze, False), anything),
                Command("&Wire to…", "W", do.start_wire, neurons, control="structure"),
                Command("Add a &neuron to the layer", "N", do.grow, neurons, control="structure"),
                Command(
                    "&Open into neurons",
                    "Ctrl+Shift+G",
                    partial(do.on_selection, arrangement.ungroup_parts),
                    neurons,
                ),
                Command(
                    "&Group into a layer",
                    "Ctrl+G",
                    partial(do.on_selection, arrangement.group_into_layer),
                    neurons,
                ),
            ],
            [
                Command("Select &all", "Ctrl+A", do.select_all),
                Command("Select the la&yer", "Space", do.select_layer, neurons),
                Command("Go to neuron nu&mber…", "G", do.seek, neurons),
                Command("Auto-layout", "Ctrl+L", do.tidy),
            ],
        ]
        self.editing = [
            [each.menuAction() if isinstance(each, QMenu) else make(each) for each in section]
            for section in sections
        ]
        self.viewing = [
            make(Command("Zoom &in on the network", "Ctrl++; Ctrl+=", partial(canvas.zoom_by, 1.25))),
            make(Command("Zoom &out", "Ctrl+-", partial(canvas.zoom_by, 0.8))),
            make(Command("&Fit the network", "Ctrl+0; F", canvas.fit)),
        ]
        make(Command("Next link", "L", partial(do.tour, 1)))
        make(Command("Previous link", "Shift+L", partial(do.tour, -1)))
        make(Command("Raise", "+; =", partial(do.nudge, 1)))
        make(Command("Lower", "-", partial(do.nudge, -1)))
        for key, way in ARROWS.items():
            make(Command(key, key, partial(do.walk, *way)))
            make(Command(key, f"Shift+{key}", partial(do.walk, *way, adding=True)))
            make(Command(key, f"Ctrl+{key}", partial(do.shift, *way)))
            make(Command(key, f"Alt+{key}", partial(do.pan, *way)))
        canvas.activated.connect(lambda: do.enter())
        canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        canvas.customContextMenuRequested.connect(self._offer)

    def _make(self, command: Command) -> QAction:
        action = action_for(command, self._canvas, self._canvas.workspace)
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._canvas.addAction(action)
        return action

    def _list_lifts(self, do: Commands) -> None:
        """The products that the network lacks: of the selected inputs, or else of the first few."""
        self.lifts.clear()
        offers = missing_lifts(self._canvas.scene)
        if len(offers) > 1:
            together = ", ".join(offers.values()) if len(offers) <= 3 else f"All {len(offers)} products"
            self.lifts.addAction(together, partial(do.lift, list(offers)))
            self.lifts.addSeparator()
        for pair, name in offers.items():
            self.lifts.addAction(name, partial(do.lift, [pair]))
        if not offers:
            self.lifts.addAction("Add or select inputs to multiply").setEnabled(False)

    def _offer(self, at: QPoint) -> None:
        menu = QMenu(self._canvas)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        view = self._canvas.workspace.scene.view
        sections = self.editing[:2] if view.selected or view.selected_links else [*self.editing, self.viewing]
        for section in sections:
            menu.addSeparator()
            menu.addActions([action for action in section if action.isEnabled()])
        menu.popup(self._canvas.mapToGlobal(at))
