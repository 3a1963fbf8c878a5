"""Keys as this system has them. The source, the lessons and the manual all write them as on a PC."""

import re
import sys

from PySide6.QtGui import QKeySequence

MAC = sys.platform == "darwin"

# On a Mac, Qt reads Ctrl as Command, and Meta as Control.
_MOVED = {"Ctrl+M": "Meta+M", "Ctrl+Tab": "Meta+Tab", "Ctrl+Shift+Tab": "Meta+Shift+Tab"}
"""With Command, macOS keeps these for minimising a window and for switching apps."""
_SYMBOLS = {"Meta": "⌃", "Alt": "⌥", "Shift": "⇧", "Ctrl": "⌘"}
"""In the order in which a Mac's menus write them."""
_NAMES = {"Ctrl": "Command", "Alt": "Option", "Enter": "Return"}
_KEYS_IN_TEXT = re.compile(
    r"""(?P<code>`+).*?(?P=code)
    | \b(?P<chord>(?:(?:Ctrl|Alt|Shift)\+)+\w*)
    | \b(?:Ctrl|Alt)\b
    | (?<=[a-z,;]\s)Enter\b  # At the start of a sentence it may be the verb.
    """,
    re.VERBOSE | re.DOTALL,
)


def shortcuts(keys: str) -> list[QKeySequence]:
    """What to bind for keys that are parted by "; "."""
    return [QKeySequence(_MOVED.get(each, each) if MAC else each) for each in keys.split("; ") if each]


def shortcut_names(keys: str) -> list[str]:
    """Those shortcuts, as the system's menus write them."""
    return [each.toString(QKeySequence.SequenceFormat.NativeText) for each in shortcuts(keys)]


def native_keys(text: str) -> str:
    """A text with the keys that it mentions named as on this system. Code in backticks is left as it is."""
    return _KEYS_IN_TEXT.sub(_on_mac, text) if MAC else text


def _on_mac(match: re.Match[str]) -> str:
    if not match["chord"]:
        return _NAMES.get(match[0], match[0])
    *held, key = _MOVED.get(match[0], match[0]).split("+")
    symbols = "".join(symbol for name, symbol in _SYMBOLS.items() if name in held)
    return f"{symbols}-{key}" if key.islower() else symbols + _NAMES.get(key, key)  # As in "⇧-click".
