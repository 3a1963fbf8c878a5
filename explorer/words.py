"""Wording that messages and figures share."""

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def counted(count: int, noun: str) -> str:
    """1 row, 0 rows, 1,200 rows."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
