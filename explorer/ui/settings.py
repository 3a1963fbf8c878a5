"""What the app remembers between runs, and where."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QStandardPaths


def home() -> Path:
    """The folder of the user's settings and of work that was never saved."""
    place = QStandardPaths.StandardLocation.GenericConfigLocation
    return Path(QStandardPaths.writableLocation(place)) / "nn-explorer"


def settings(folder: Path) -> QSettings:
    return QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat)


def read_bytes_setting(settings: QSettings, key: str) -> QByteArray:
    value = settings.value(key)
    return value if isinstance(value, QByteArray) else QByteArray()


def welcomes(settings: QSettings) -> bool:
    """Whether the app starts with the gallery of lessons."""
    return bool(settings.value("welcome", True, bool))
