"""Where the fonts, icon, gallery and manual are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds them inside the package, a checkout beside it.
RESOURCES = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "resources"
MANUAL = RESOURCES / "manual" if (RESOURCES / "manual").is_dir() else _PACKAGE.parent / "docs"
FONTS = sorted((RESOURCES / "fonts").glob("*.ttf"))
