"""Where the fonts, icon and gallery are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds them inside the package, a checkout beside it.
RESOURCES = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "resources"
FONTS = sorted((RESOURCES / "fonts").glob("*.ttf"))
