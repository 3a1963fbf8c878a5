"""Undo and redo."""

from explorer.document.document import Document


class History:
    """Snapshots of a document, which share whatever an edit left alone."""

    def __init__(self, document: Document) -> None:
        self.present = document
        self._past: list[Document] = []
        self._future: list[Document] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def push(self, document: Document) -> None:
        """Starts a new step. To go on with the current one, set `present`."""
        self._past, self._future = [*self._past, self.present], []
        self.present = document

    def undo(self) -> None:
        self._future = [*self._future, self.present]
        *self._past, self.present = self._past

    def redo(self) -> None:
        self._past = [*self._past, self.present]
        *self._future, self.present = self._future
