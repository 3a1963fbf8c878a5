"""The commands that feed the open network into a second one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from explorer.document import composing
from explorer.document.scene import Scene
from explorer.document.steps import same_scene
from explorer.exchange.reading import READABLE, open_document
from explorer.ui.commands import Command, Entry
from explorer.ui.tasks import in_one_step
from explorer.ui.workspace import Workspace

NETWORK_FILES = f"Documents and models (*.nnx *{' *'.join(READABLE)})"
command = partial(Command, control="structure")


def compose_commands(workspace: Workspace, owner: Callable[[], QWidget]) -> list[Entry]:
    """`owner` gives a widget of the window that a dialog belongs to."""

    def edit(change: Callable[[Scene], Scene]) -> None:
        """Makes the edit on another thread, unless the scene is edited meanwhile."""
        workspace.leaving.emit()  # A training run would edit it at once.
        before = workspace.validated_scene()

        def take(after: Scene) -> None:
            if not same_scene(workspace.scene, before):
                workspace.tasks.failed.emit("The network was edited while it was being composed. Try again.")
            elif not workspace.edit(after, by="paste") and composing.is_composed(after):
                workspace.panel_wanted.emit("composition")

        workspace.tasks.run("Composing", in_one_step(partial(change, before)), take, key="composing")

    def with_itself() -> None:
        edit(lambda scene: composing.with_second(scene, composing.merged_network(scene)))

    def with_copy() -> None:
        text = QGuiApplication.clipboard().text()
        edit(lambda scene: composing.with_second(scene, composing.copied_network(text)))

    def with_file(path: str) -> None:
        edit(lambda scene: composing.with_second(scene, composing.merged_network(open_document(path).scene)))

    def choose_file() -> None:
        dialog = QFileDialog(owner().window(), "Choose the second network", "", NETWORK_FILES)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(with_file)
        dialog.open()

    return [
        command("With &itself", "", with_itself),
        command("With a &file's network…", "", choose_file),
        command("With the &copied network", "", with_copy),
        None,
        command(
            "&Merge into one network",
            "",
            partial(edit, composing.with_merged),
            lambda: composing.is_composed(workspace.scene),
        ),
    ]
