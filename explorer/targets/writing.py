"""A tree written out: as LaTeX to typeset, and as plain text that reads back as the same tree."""

import re
from typing import NamedTuple

from explorer.network.activation_specs import SPECS
from explorer.targets.names import ARITIES
from explorer.targets.operations import OPERATIONS, OPERATORS, named
from explorer.targets.spelling import GREEK
from explorer.targets.tree import ANY, ATOM, CALL, COMPARISON, POWER, PRODUCT, SUM, Binding, Node, fold

DEEPEST_LATEX = 6
"""Fractions, roots and growing brackets nest this deep. Around those, the LaTeX is written on one line."""
_BRACKETS = r"\left(#1\right)"
_TITLES = {name: re.sub(r"\W", "", s.title[0].upper() + s.title[1:]) for name, s in SPECS.items() if s.title}
_TEMPLATES = {
    **{name: named(_TITLES.get(name, name).replace("_", r"\_"), arity) for name, arity in ARITIES.items()},
    **{name: operation.latex for name, operation in OPERATIONS.items()},
    "normcdf": r"\Phi\left(#1\right)",
    "log": r"\log_{#2}\left(#1\right)",
    "root": r"\sqrt[#2]{#1}",
    "binomial": r"\binom{#1}{#2}",
    "factorial": "#1!",
    "!!": "#1!!",
    "true": r"\mathrm{true}",
    "false": r"\mathrm{false}",
}
_FLAT = {"/": r"#1\,/\,#2", "^": r"#1\,\hat{\ }\,#2"}
_FLAT |= {name: named(name, ARITIES[name]) for name in ("sqrt", "cbrt", "root", "log", "binomial")}


class _Term(NamedTuple):
    text: str
    binds: Binding = ATOM
    depth: int = 0
    """How deep the groups in its LaTeX nest."""
    negated: "_Term | None" = None
    """The a of −a."""


def as_text(node: Node) -> str:
    return fold(node, _text).text


def _text(node: Node, parts: list[_Term]) -> _Term:
    name, texts = node.name, [part.text for part in parts]

    def held(k: int, needs: int) -> str:
        signed = texts[k].startswith("-") and (k or name == "negate") and needs > SUM
        return f"({texts[k]})" if parts[k].binds < needs or signed else texts[k]

    match name:
        case "number" | "constant" | "letter" | "true" | "false":
            return _Term(node.text or name)
        case "negate":
            return _Term(f"-{held(0, CALL)}", PRODUCT)
        case "not":
            return _Term(f"not {held(0, SUM)}", Binding.NOT)
        case "factorial" | "!!":
            return _Term(held(0, ATOM) + _TEMPLATES[name][2:], POWER)
        case "^" if not all(part.condition for part in node.parts):
            return _Term(f"{held(0, ATOM)}^{held(1, ATOM)}", POWER)
        case "^":
            name = "pow"
        case "*" | "/":
            return _Term(f"{held(0, PRODUCT)}{name}{held(1, CALL)}", PRODUCT)
        case "chain":
            signs = ["", *(f" {sign} " for sign in node.text.split())]
            return _Term("".join(sign + held(k, SUM) for k, sign in enumerate(signs)), COMPARISON)
        case "cases" if len(texts) > 1:
            pairs = (": ".join(texts[k : k + 2]) for k in range(0, len(texts), 2))
            return _Term("{" + ", ".join(pairs) + "}")
        case "cases" | "list":
            name = ""
        case "sum" | "prod":
            limits = f"{node.text} = {held(1, SUM)}..{held(2, SUM)}"
            texts[1:] = [limits if len(texts) == 3 else f"({node.text}, {', '.join(texts[1:])})"]
        case "sinc" if node.parts[0].name == "/" and "pi" in texts[0]:
            name = "sympy.sinc"
        case _ if name in OPERATORS:
            binds = OPERATORS[name].binds
            return _Term(f"{held(0, binds + (binds == COMPARISON))} {name} {held(1, binds + 1)}", binds)
    return _Term(f"{name}({', '.join(texts)})")


def as_latex(outputs: list[Node], names: tuple[str, ...]) -> str:
    terms = [fold(output, _latex) for output in outputs]
    whole = _Term(r",\ \ ".join(term.text for term in terms), depth=max(term.depth for term in terms))
    if len(outputs) > 1 or outputs[0].condition:
        whole = _filled(_BRACKETS if len(outputs) > 1 else r"\left[#1\right]", [whole])
    return f"f({', '.join(map(_symbol, names))}) = {whole.text}"


def _symbol(name: str) -> str:
    letter = rf"\{GREEK[name[0]]} " if name[0] in GREEK else name[0]
    return f"{letter}_{{{name[1:]}}}" if name[1:] else letter


def _latex(node: Node, parts: list[_Term]) -> _Term:
    match node.name:
        case "letter":
            return _Term(_symbol(node.text))
        case "constant":
            return _Term("e" if node.text == "e" else rf"\{node.text} ")
        case "number":
            digits, _, exponent = f"{float(node.text):.15g}".partition("e")
            if not exponent:
                return _Term(digits)
            return _Term(rf"{digits} \cdot 10^{{{int(exponent)}}}".removeprefix(r"1 \cdot "), PRODUCT)
        case "chain":
            signs = ["", *(OPERATIONS[sign].latex[2:-2] for sign in node.text.split())]
            template = "".join(f"{sign}#{k + 1}" for k, sign in enumerate(signs))
            return _filled(template, [_held(part, SUM) for part in parts], COMPARISON)
        case "cases":
            return _cases(parts)
        case "sum" | "prod":
            return _series(node, parts)
        case "/" if top := parts[0].negated:  # The minus goes in front of the fraction.
            return _applied("negate", [_applied("/", [top, parts[1]])])
        case "*" if node.parts[1].name in ("sum", "prod"):  # As the last factor, it needs no brackets.
            return _applied("*", [parts[0], parts[1]._replace(binds=PRODUCT)])._replace(binds=SUM)
        case "abs" if "|" in parts[0].text:  # Bars within bars would not show how they were paired.
            return _filled(named("abs"), parts, CALL)
        case "root" if not node.parts[1].text or node.parts[1].parts:
            return _applied("^", [parts[0], _applied("/", [_Term("1"), parts[1]])])
        case "^" if node.text == "on the name" and node.parts[1].whole and parts[0].binds == CALL:
            if name := re.match(r"\\[a-z]+(?=\(|\\left\()", parts[0].text):
                return parts[0]._replace(text=f"{name[0]}^{{{parts[1].text}}}{parts[0].text[name.end() :]}")
    return _applied(node.name, parts)


def _cases(parts: list[_Term]) -> _Term:
    rows = [rf"#{k + 2} & \mathrm{{if}}\ \ #{k + 1}" for k in range(0, len(parts) - 1, 2)]
    if len(parts) % 2:
        rows.append(rf"#{len(parts)} & \mathrm{{otherwise}}")
    if (depth := max(part.depth for part in parts)) >= DEEPEST_LATEX - 1:
        return _filled(named("cases", len(parts)), parts, CALL)
    whole = _filled(r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}", parts, ANY)
    return whole._replace(depth=depth + 2)


def _series(node: Node, parts: list[_Term]) -> _Term:
    index = _symbol(node.text)
    if max(part.depth for part in parts[1:]) >= DEEPEST_LATEX - 1:
        return _filled(named(node.name, len(parts)).replace("#2", f"{index} = #2"), parts, CALL)
    step = r",\ \mathrm{step}\ #4" if len(parts) == 4 else ""
    if step and parts[1].text.isdigit() and parts[3].text.isdigit():
        step = rf",{int(parts[1].text) + int(parts[3].text)},\ldots"
    parts[0] = _held(parts[0], PRODUCT if node.parts[0].name not in ("sum", "prod") else SUM)
    # It binds like a sum, so that a factor after it is not taken for a part of its term.
    whole = _filled(rf"\{node.name}_{{{index} = #2{step}}}^{{#3}} #1", parts, SUM)
    return whole._replace(depth=max(whole.depth, *(part.depth + 1 for part in parts[1:])))


def _held(term: _Term, needs: Binding) -> _Term:
    return _filled(_BRACKETS, [term]) if term.binds < needs else term


def _applied(name: str, arguments: list[_Term]) -> _Term:
    """An operation, with brackets only where they are needed."""
    template, binds = _TEMPLATES[name], CALL
    needs: tuple[Binding, ...] = (ANY, ANY)
    if name in OPERATIONS:
        binds, needs = OPERATIONS[name].binds, OPERATIONS[name].needs
    elif name in ("factorial", "!!"):
        binds, needs = POWER, (ATOM,)
    if max((term.depth for term in arguments), default=0) >= DEEPEST_LATEX:
        template = _FLAT.get(name, template)
        needs = (ATOM, ATOM) if name in ("/", "^") else needs
    parts = []
    for k, term in enumerate(arguments):
        second_sign = term.text.startswith("-") and (name == "negate" or (k and name in ("+", "-", "*")))
        parts.append(_filled(_BRACKETS, [term]) if second_sign else _held(term, needs[k]))
    if name == "*":
        if re.match(r"[0-9]|\\frac", parts[1].text):
            template = r"#1 \cdot #2"
        elif not (parts[1].text.startswith("\\") and parts[1].binds == CALL) and parts[0].binds != CALL:
            template = "#1 #2"
    whole = _filled(template, parts, binds)
    if name in ("/", "^") and r"\," in template:
        whole = _filled("(#1)", [whole], binds)
    return whole._replace(negated=arguments[0]._replace(negated=None)) if name == "negate" else whole


def _filled(template: str, parts: list[_Term], binds: Binding = ATOM) -> _Term:
    """Put the parts into a template, whose brackets grow only around something tall."""
    depth = max((term.depth for term in parts), default=0)
    tall = r"\\(?:frac|sqrt|left|binom|sum|prod|begin)"
    if depth >= DEEPEST_LATEX or not any(re.search(tall, term.text) for term in parts):
        template = re.sub(r"\\left|\\right", "", template)
    grouped = [term.depth + 1 for k, term in enumerate(parts) if f"{{#{k + 1}}}" in template]
    latex = re.sub("#([0-9]+)", lambda mark: parts[int(mark[1]) - 1].text, template)
    if template.startswith(("|", r"\left|")):  # After a bar, a minus would be spaced as a subtraction.
        latex = re.sub(r"^(\\left)?\|-", r"\1|{-}", latex)
    return _Term(latex, binds, max([depth + (r"\left" in template), *grouped]))
