"""What the diagram calls each step of a compiled formula."""

from explorer.constructions.deep.rewriting import NAMES
from explorer.targets.program import Apply, Input, Instruction
from explorer.targets.spelling import shown

LONGEST = 28
"""Characters of a part of a formula. A longer one is written as three dots inside the next."""
_POWERS = {"2": "²", "3": "³", "4": "⁴", "−1": "⁻¹"}
_FORMS = {
    "+": ("+", "{} + {}"),
    "-": ("−", "{} − {}"),
    "negate": ("−", "−{}"),
    "*": ("×", "{}·{}"),
    "abs": ("|x|", "|{}|"),
    "sqrt": ("√x", "√{}"),
}
"""The label of a block, and how a step is written."""


def describe_step(step: Instruction, arguments: list[str], inputs: tuple[str, ...]) -> tuple[str, str]:
    """A short label for the step's operation, and the part of the formula that it computes."""
    if not isinstance(step, Apply):
        return "", inputs[step.axis] if isinstance(step, Input) else shown(step, 5)
    name = NAMES[step.operation]
    parts = [text if len(text) <= LONGEST else "…" for text in arguments]
    if name.endswith(("power", "^")):
        raised = _POWERS.get(parts[1], "^" + parts[1])
        return "1/x" if raised == "⁻¹" else "x" + raised, _bracketed(parts[0], " ·−^") + raised
    if name in _FORMS:
        loose = {"*": " ", "negate": " ", "sqrt": " ·−^"}.get(name, "")
        last = _bracketed(parts[-1], " " if name == "-" else loose)
        return _FORMS[name][0], _FORMS[name][1].format(
            *(_bracketed(text, loose) for text in parts[:-1]), last
        )
    return name, f"{name}({', '.join(parts)})" if name[0].isalpha() else f" {name} ".join(parts)


def _bracketed(text: str, signs: str) -> str:
    """In brackets, if it has one of these signs outside its own."""
    depth = 0
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        if letter in signs and not depth:
            return f"({text})"
    return text
