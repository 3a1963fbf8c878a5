"""Wording that messages and figures share."""

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def counted(count: int, noun: str) -> str:
    """1 row, 0 rows, 1,200 rows."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
