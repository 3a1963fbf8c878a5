"""A network's equations, in LaTeX."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from explorer.arrays import Ints, find
from explorer.document.scene import Scene
from explorer.figures.names import DIGITS, by_role, neuron_names
from explorer.network.activation_specs import SPECS
from explorer.network.activations import JOINT, Activation
from explorer.network.curves import ActivationCurve
from explorer.network.graph import curves_of, graph
from explorer.network.groups import Group
from explorer.network.network import Network
from explorer.targets.spelling import GREEK

EquationForm: TypeAlias = Literal["symbols", "numbers", "rounded"]
MOST_WRITTEN = 200
"""A network with more parameters is abridged, or put in matrix form."""
MOST_LAYERS = 10
MOST_TERMS = 4
"""Of an abridged sum."""
ROUNDED = 4
"""Significant digits."""

_RAISED = str.maketrans(DIGITS, "0123456789")
_SIGNS = {sign: "\\" + sign for sign in " #$%&_{}"} | {
    "\\": r"\backslash ",
    "^": r"\wedge ",
    "~": r"\sim ",
    '"': "''",
    "`": "'",
}


@dataclass(frozen=True)
class Equation:
    left: str
    terms: tuple[str, ...]
    """The right side, in pieces between which a line may break."""
    relation: str = "="
    neuron: int | None = None
    aside: bool = False
    """Whether it only explains a symbol."""


@dataclass(frozen=True)
class System:
    equations: tuple[Equation, ...]
    note: str = ""

    @property
    def latex(self) -> str:
        """The equations as a display for a document that uses amsmath."""
        lines = []
        for each in self.equations:
            rows = [" ".join(each.terms[k : k + MOST_TERMS]) for k in range(0, len(each.terms), MOST_TERMS)]
            lines += [f"{each.left} &{each.relation} {rows[0]}", *(rf"&\quad {row}" for row in rows[1:])]
        note = f"% {self.note}\n" if self.note else ""
        return note + "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}\n"


def system(scene: Scene, form: EquationForm) -> System:
    network = scene.network
    groups, count = network.weighted, network.parameter_count
    if not count:
        return System((), "There are no equations yet. Add neurons in the Network panel.")
    if count <= MOST_WRITTEN:
        ids, links = np.concatenate([group.neurons for group in groups]), graph(network).links
        # By name, unless an equation would then use a later one.
        ids = np.sort(ids) if (links["source"] < links["target"]).all() else ids
        equations, note = list(_iter_neuron_equations(scene, ids, form)), ""
    else:
        left_out = len(groups) - MOST_LAYERS
        cut = f" {left_out:,} middle layers are left out." if left_out > 0 else ""
        groups = groups[: MOST_LAYERS - 1] + groups[MOST_LAYERS - 1 :][-1:]
        if form == "symbols":
            equations = list(_matrices(scene, groups))
            note = f"In matrix form, since there are {count:,} parameters.{cut}"
        else:
            chosen = scene.selected[:MOST_TERMS]
            ends = [np.union1d(g.neurons[[0, -1]], chosen[find(g.neurons, chosen)[0]]) for g in groups]
            equations = list(_iter_neuron_equations(scene, np.concatenate(ends), form, MOST_TERMS))
            note = f"Abridged from {count:,} parameters: each layer's first, last and selected neurons.{cut}"
    if form == "rounded":
        note = f"{note} Rounded to {ROUNDED} digits, which can move steep steps.".strip()
    signs = _curve_signs(network)
    shown = [curve for curve in dict.fromkeys(group.activation.curve for group in groups) if curve]
    equations += [Equation(f"{signs[curve]}(z)", _describe_curve(curve), aside=True) for curve in shown]
    for name in dict.fromkeys(g.activation.name for g in groups if not g.activation.curve):
        sign, definition = SPECS[name].symbol, SPECS[name].latex
        if definition:
            over = (r"\ \mathrm{over\ the\ outputs}",) if name in JOINT else ()
            left = f"{sign}(z)" if SPECS[name].slope is None else f"{sign}_{{a}}(z)"
            equations.append(Equation(left, (*definition.split("  "), *over), aside=True))
    return System(tuple(equations), note)


def _iter_neuron_equations(
    scene: Scene, ids: Ints, form: EquationForm, most: int = MOST_WRITTEN
) -> Iterator[Equation]:
    """Yields one equation for each neuron."""
    flat = graph(scene.network)
    links = flat.between(None, ids)
    targets, biases = links["target"].copy(), flat.rows(ids)["bias"].tolist()
    activations = {n: g.activation for g in scene.network.groups for n in ids[find(g.neurons, ids)[0]]}
    for neuron, bias in zip(ids.tolist(), biases, strict=True):
        own = links[slice(*targets.searchsorted([neuron, neuron + 1]))]
        name, *sources = _symbols(scene, np.append(neuron, own["source"][:most]))
        terms = [
            (f"+ w_{{{source},{name}}}" if form == "symbols" else _format_signed(weight, form))
            + rf"\,{source}"
            for source, weight in zip(sources, own["weight"][:most].tolist(), strict=True)
        ]
        if len(own) > most:
            terms.append(r"+ \cdots")
        terms.append(f"+ b_{{{name}}}" if form == "symbols" else _format_signed(bias, form))
        relation = r"\approx" if form == "rounded" else "="
        yield Equation(name, _apply_activation(scene, activations[neuron], terms), relation, neuron)


def _matrices(scene: Scene, groups: tuple[Group, ...]) -> Iterator[Equation]:
    """Yields one equation for each group, whose values are a row vector."""
    places = {group.id: place for place, group in enumerate(scene.network.groups)}
    vector = r"\mathbf{{a}}_{{{}}}".format
    for group in groups:
        k = places[group.id]
        terms = [rf"+ {vector(j)}\,W_{{{j},{k}}}" for j in (places[link.source] for link in group.links)]
        if len(terms) > MOST_TERMS:
            terms[MOST_TERMS:] = [r"+ \cdots"]
        yield Equation(
            vector(k), _apply_activation(scene, group.activation, [*terms, rf"+ \mathbf{{b}}_{{{k}}}"])
        )
    for group in (*(g for g in scene.network.groups if g.role in ("input", "lift")), *groups):
        few = group.size <= MOST_TERMS
        names = _symbols(scene, group.neurons if few else group.neurons[[0, 1, -1]])
        listed = ", ".join(names if few else [*names[:2], r"\ldots", names[2]])
        size = () if few else (rf"\in \mathbf{{R}}^{{{group.size}}}",)
        yield Equation(vector(places[group.id]), (f"({listed})", *size), aside=True)


def _apply_activation(scene: Scene, activation: Activation, terms: list[str]) -> tuple[str, ...]:
    """Wraps the activation around a sum, whose terms all start with a sign."""
    terms[0] = terms[0].removeprefix("+ ").replace("- ", "-", 1)
    curve = activation.curve
    if sign := _curve_signs(scene.network)[curve] if curve else activation.spec.symbol:
        slope = "" if activation.spec.slope is None else f"_{{{_number(activation.slope)}}}"
        terms[0] = f"{sign}{slope}({terms[0]}"
        terms[-1] += ")"
    return tuple(terms)


def _curve_signs(network: Network) -> dict[ActivationCurve, str]:
    """Names each curve. Splines and tables are numbered apart, in the order of the groups."""
    curves = dict.fromkeys(curves_of(group.activation for group in network.groups))
    return {
        curve: rf"\mathrm{{{word}}}_{{{number}}}"
        for name, word in (("spline", "spline"), ("tabulated", "table"))
        for number, curve in enumerate((curve for curve in curves if curve.name == name), 1)
    }


def _describe_curve(curve: ActivationCurve) -> tuple[str, ...]:
    """Describes a curve in words, with its knots if they are few."""
    joins = r"\mathrm{lines\ through}" if curve.slopes is None else r"\mathrm{cubics\ through}"
    if len(curve.knots) > MOST_TERMS or curve.slopes is not None:
        low, high = (_number(float(f"{end:.{ROUNDED}g}")) for end in curve.knots[[0, -1]])
        return rf"{joins}\ {len(curve.knots)}\ \mathrm{{knots}}", rf"\ \mathrm{{on}}\ [{low}, {high}]"
    return joins, *(rf"\ ({_number(z)}, {_number(a)})" for z, a in zip(*curve.columns, strict=True))


def _format_signed(value: float, form: EquationForm) -> str:
    size = float(f"{abs(value):.{ROUNDED}g}") if form == "rounded" and abs(value) < 1e308 else abs(value)
    return f"{'-' if value < 0 else '+'} {_number(size)}"


def _number(value: float) -> str:
    """Writes a number with the fewest digits that read back exactly."""
    digits, _, power = repr(float(value)).partition("e")
    return digits.removesuffix(".0") + (rf" \times 10^{{{int(power)}}}" if power else "")


def _symbols(scene: Scene, ids: Ints) -> list[str]:
    names, lifts = neuron_names(scene, ids), by_role(scene.network)["lift"]
    return [_product(scene, n) if n in lifts else _symbol(name) for n, name in zip(ids, names, strict=True)]


def _product(scene: Scene, lift: int) -> str:
    factors = _symbols(scene, graph(scene.network).factors(lift))
    return f"{factors[0]}^{{2}}" if len(set(factors)) < len(factors) else r"\,".join(factors) or "1"


def _symbol(name: str) -> str:
    """Writes a name as LaTeX. A column's name may hold any sign, and stays text."""
    stem = name.rstrip(DIGITS) or name
    index = name[len(stem) :].translate(_RAISED)
    if stem in GREEK:
        stem = f"\\{GREEK[stem]}"
    elif len(stem) > 1 or not stem.isalpha():
        letters = (_SIGNS.get(sign, sign) if sign.isprintable() else r"\ " for sign in stem)
        stem = rf"\mathrm{{{''.join(letters)}}}"
    return f"{stem}_{{{index}}}" if index else stem
