"""The editor's commands as data, for the Edit and View menus, the context menu and the canvas's keys."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from explorer.document import arrangement, clipboard
from explorer.figures.diagram.captions import describe_activation
from explorer.figures.names import missing_lifts
from explorer.network.activations import FAMILIES, JOINT
from explorer.ui.commands import Actions, Command, Entry, Submenu, iter_commands
from explorer.ui.editor.commands import Commands
from explorer.ui.editor.composing import compose_commands
from explorer.ui.editor.palette import ITEMS, Palette
from explorer.ui.workspace import Workspace

ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
command = partial(Command, local="Network")
shaping = partial(command, control="structure")


class Editor:
    """Binds the commands to a canvas, as its keys and its context menu."""

    def __init__(self, palette: Palette) -> None:
        self.palette, self.canvas = palette, (canvas := palette.canvas)
        self.do = do = Commands(canvas)
        self._menus = menus = editor_menus(canvas.workspace, lambda: self)
        self._actions = Actions(canvas, canvas.workspace)
        keyed = [
            each for _, each in iter_commands(menus.selection + menus.whole + menus.viewing) if each.keys
        ]
        for key, way in ARROWS.items():
            keyed += [
                command(key, key, partial(do.walk, *way)),
                command(key, f"Shift+{key}", partial(do.walk, *way, adding=True)),
                command(key, f"Ctrl+{key}", partial(do.shift, *way)),
                command(key, f"Alt+{key}", partial(do.pan, *way)),
            ]
        canvas.addActions([self._actions.add(each, bind=True) for each in keyed])
        self.more_entries: Callable[[], list[Entry]] = list
        """What else a right click offers."""
        canvas.activated.connect(lambda: do.enter())
        canvas.typed.connect(do.type)
        canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        canvas.customContextMenuRequested.connect(self._show_context_menu)

    def _show_context_menu(self, at: QPoint) -> None:
        workspace, menus, menu = self.canvas.workspace, self._menus, QMenu(self.canvas)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        selected = workspace.scene.view.selected or workspace.scene.view.selected_links
        entries = menus.selection if selected else [*menus.background, None, *menus.viewing]
        usable = (
            each
            for each in entries
            if not each or any(c.is_enabled(workspace) for _, c in iter_commands([each]))
        )
        self._actions.fill(menu, [*usable, None, *self.more_entries()], lasting=False)
        menu.popup(self.canvas.mapToGlobal(at))


class EditorMenus(NamedTuple):
    selection: list[Entry]
    whole: list[Entry]
    viewing: list[Entry]
    background: list[Entry]
    """Those of the others that need no selection, for a right click on the empty canvas."""


def editor_menus(workspace: Workspace, editor: Callable[[], Editor]) -> EditorMenus:
    """`editor` is called only when a command runs, since the Network panel may not have been built before."""

    def do(method: Callable[..., object], *arguments: Any) -> Callable[[], object]:
        return lambda: method(editor().do, *arguments)

    def add(item: Any) -> None:
        editor().palette.add(item)

    def neurons() -> bool:
        return bool(workspace.scene.view.selected)

    def anything() -> bool:
        return neurons() or bool(workspace.scene.view.selected_links)

    def lifts() -> Iterator[Command]:
        """The products that the network lacks: of the selected inputs, or else of the first few."""
        offers = missing_lifts(workspace.validated_scene())
        if len(offers) > 1:
            together = ", ".join(offers.values()) if len(offers) <= 3 else f"All {len(offers)} products"
            yield shaping(together, "", do(Commands.lift, list(offers)))
        for pair, name in offers.items():
            yield shaping(name, "", do(Commands.lift, [pair]))
        if not offers:
            yield shaping("Add or select inputs to multiply", "", lambda: None, lambda: False)

    def hidden() -> bool:
        return bool(workspace.validated_scene().network.hidden_units)

    def activations(selected: bool) -> Iterator[Entry]:
        method, enabled = (Commands.activate, neurons) if selected else (Commands.activate_hidden, hidden)
        for family in (family for family in FAMILIES if selected or family != JOINT):
            for name in family:
                yield command(describe_activation(name), "", do(method, name), enabled, control="activations")
            yield None

    items = [
        shaping(title, f"Alt+{k}", partial(add, item)) for k, (item, title) in enumerate(ITEMS.items(), 1)
    ]
    adding, paste = (
        Submenu("Add", [*items, Submenu("Lift", lifts)]),
        shaping("&Paste", "Ctrl+V", do(Commands.paste)),
    )
    all_hidden = Submenu("&Hidden activation", partial(activations, False))
    select_all = command("Select &all", "Ctrl+A", do(Commands.select_all))
    tidy = command("Auto-layout", "Ctrl+L", do(Commands.tidy))
    compose = Submenu("Compos&e", compose_commands(workspace, lambda: editor().canvas))
    selection: list[Entry] = [
        shaping("Cu&t", "Ctrl+X", do(Commands.copy, True), neurons),
        command("&Copy", "Ctrl+C", do(Commands.copy), neurons),
        paste,
        shaping("Dup&licate", "Ctrl+D", do(Commands.on_selection, clipboard.duplicate_neurons), neurons),
        shaping("&Delete", "Del; Backspace", do(Commands.delete), anything),
        None,
        adding,
        Submenu("Acti&vation", partial(activations, True)),
        Submenu(
            "Weight or &bias",
            [
                command("&Type it", "Return; Enter; F2", do(Commands.enter), anything),
                command("&Raise", "]", do(Commands.nudge, 1), anything),
                command("&Lower", "[", do(Commands.nudge, -1), anything),
                command("Free&ze", "Z", do(Commands.freeze, True), anything),
                command("Un&freeze", "Shift+Z", do(Commands.freeze, False), anything),
            ],
        ),
        shaping("&Wire to…", "W", do(Commands.start_wire), neurons),
        shaping("Add a &neuron to the layer", "N", do(Commands.grow), neurons),
        command(
            "&Open into neurons",
            "Ctrl+Shift+G",
            do(Commands.on_selection, arrangement.ungroup_parts),
            neurons,
        ),
        command(
            "&Group into a layer", "Ctrl+G", do(Commands.on_selection, arrangement.group_into_layer), neurons
        ),
    ]
    whole: list[Entry] = [
        select_all,
        command("Select the la&yer", "Space", do(Commands.select_layer), neurons),
        command("Select the ne&xt link", "L", do(Commands.tour, 1), anything),
        command("Select the previou&s link", "Shift+L", do(Commands.tour, -1), anything),
        command("Go to neuron nu&mber…", "G", do(Commands.seek), neurons),
        tidy,
        all_hidden,
        compose,
    ]
    viewing: list[Entry] = [
        command("Zoom &in on the network", "Ctrl++; Ctrl+=", lambda: editor().canvas.zoom_by(1.25)),
        command("Zoom &out", "Ctrl+-", lambda: editor().canvas.zoom_by(0.8)),
        command("&Fit the network", "Ctrl+0; F", lambda: editor().canvas.fit()),
    ]
    return EditorMenus(
        selection, whole, viewing, [adding, paste, all_hidden, compose, None, select_all, tidy]
    )
