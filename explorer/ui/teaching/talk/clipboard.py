"""Steps on the system's clipboard, as an .nnx file."""

from collections.abc import Callable
from io import BytesIO

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from explorer.document import file
from explorer.document.document import Document
from explorer.document.steps import Steps
from explorer.ui.tasks import Tasks

MIME = "application/x-nn-explorer-steps"


class StepClipboard:
    """The file has the copied steps and then those that they cite. Its `step` is where those begin."""

    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._last: tuple[bytes, Document] | None = None
        """What was copied here. Once read back, its networks would no longer be the document's own."""

    def copy(self, copies: Steps, cited: Steps, then: Callable[[], object]) -> None:
        document = Document(copies[0].scene, copies + cited, step=len(copies))

        def encode() -> bytes:
            file.write_to(document, content := BytesIO())
            return content.getvalue()

        def put(content: bytes) -> None:
            self._last, data = (content, document), QMimeData()
            data.setData(MIME, content)
            QGuiApplication.clipboard().setMimeData(data)
            then()

        self._tasks.run_file(encode, put)

    def paste(self, then: Callable[[Steps, Steps], object]) -> None:
        """Calls `then` with the steps and those that they cite. If there are none, both are empty."""

        def read(_: object) -> None:
            data = QGuiApplication.clipboard().mimeData()
            if not (content := bytes(data.data(MIME).data()) if data else b""):
                then((), ())
            elif self._last and self._last[0] == content:
                give(self._last[1])
            else:
                self._tasks.run_file(lambda: file.read_from(BytesIO(content), "What was copied"), give)

        def give(document: Document) -> None:
            count = document.step or len(document.steps)
            then(document.steps[:count], document.steps[count:])

        self._tasks.run_file(lambda: None, read)  # After any copy that is still being written.
