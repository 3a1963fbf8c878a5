import math
import re

import numpy as np
import pytest
from msgspec.structs import replace

from explorer.constructions.towers import Towers
from explorer.document.document import blank_document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.figures.marks import Image
from explorer.figures.names import neuron_names
from explorer.figures.text.equation_layout import lay_out_equations
from explorer.figures.text.equations import system
from explorer.figures.themes import LIGHT
from explorer.network import edits
from explorer.network.activations import Activation
from explorer.network.graph import graph
from explorer.targets.data import Data
from explorer.targets.formula import Formula
from tests.network.samples import SINGLE


def python(latex):
    """Reads LaTeX as a person would, knowing nothing of how it was written."""
    for pattern, meaning in (
        (r"\\mathrm\{(\w+)\}", r"\1"),
        (r" \\times 10\^\{(-?\d+)\}", r"e\1"),
        (r"(leaky|elu)_\{(.*?)\}\(", r"\1(\2, "),
        (r"_\{(\d+)\}", r"\1"),
        (r"([wb])_\{(\w+),?(\w*)\}", r"\1_\2_\3"),
        (r"\^\{(\d)\}", r"**\1"),
        (r"\\sqrt\{(.*?)\}", r"sqrt(\1)"),
        (r"\|z\|", "abs(z)"),
        (r"e\^\{(.*?)\}", r"exp(\1)"),
        (r"\\geq", ">="),
        (r"\\,", "*"),
        (r",\\ else", " else"),
        (r"\\", ""),
    ):
        latex = re.sub(pattern, meaning, latex)
    return latex.strip()


def recomputed(latex, known):
    """Each name's value. Functions that are not common knowledge must be defined in the text."""
    body = latex.split("{aligned}")[1].removesuffix("\\end").replace("\\\\\n&\\quad", "")
    lines = [[python(side) for side in line.split("&=")] for line in body.split("\\\\\n")]
    known = {"exp": np.exp, "ln": np.log, "tanh": math.tanh, "sin": math.sin, **known}
    known |= {"erf": math.erf, "sqrt": math.sqrt, "pi": math.pi}
    with np.errstate(over="ignore"):
        for left, right in sorted(lines, key=lambda line: "(" not in line[0]):
            name, bracket, arguments = left.removesuffix(")").partition("(")
            known[name] = eval(f"lambda {arguments}: {right}" if bracket else right, known)
    return known


def tangle(seed):
    """Two inputs, every activation, links from any earlier neuron, and three outputs."""
    rng = np.random.default_rng(seed)
    network, earlier = edits.add_neurons(edits.EMPTY, 2, "input")
    for k, name in enumerate([*rng.permutation(SINGLE), *rng.choice(SINGLE, 3)]):
        role = "hidden" if k < len(SINGLE) else "output"
        activation = Activation(str(name), float(rng.choice([0.01, -0.3, 2.5, 1e-7])))
        network, new = edits.add_neurons(network, 1, role, activation, rng.normal())
        sources = earlier[rng.random(len(earlier)) < 0.7]
        weights = rng.normal(size=len(sources)) * rng.choice([1, 1, 1e-6, 0], len(sources))
        network = edits.connect(network, sources, new, weights)
        earlier = np.append(earlier, new) if role == "hidden" else earlier
    return Scene(None, ((-1, 1),) * 2, Model(network=network))


def drawn(equations, width=500):
    return list(lay_out_equations(equations, LIGHT, width))[-1]


@pytest.mark.parametrize("form", ["numbers", "symbols"])
@pytest.mark.parametrize("seed", range(12))
def test_what_is_shown_gives_the_output(seed, form):
    scene = tangle(seed)
    flat, latex = graph(scene.network), system(scene, form).latex
    names = ["x", "y", *(f"h{k + 1}" for k in range(len(SINGLE))), "out1", "out2", "out3"]
    known = {f"w_{names[source]}_{names[target]}": weight for source, target, weight in flat.links.tolist()}
    known |= {f"b_{name}_": bias for name, bias in zip(names, flat.neurons["bias"], strict=True)}
    for x, y in np.random.default_rng(seed).uniform(-1, 1, (4, 2)):
        values = recomputed(latex, {"x": x, "y": y, **(known if form == "symbols" else {})})
        assert [values[name] for name in names[-3:]] == pytest.approx(scene.network([[x, y]])[0], abs=1e-12)


@pytest.mark.parametrize("hard", [False, True])
def test_steep_towers_keep_their_digits_on_their_walls(hard):
    scene = Scene(Formula("sin(9x)"), ((1000, 1001),), Model(Towers(7, 1000.0, hard=hard)))
    latex = system(scene, "numbers").latex
    for x in 1000 + np.arange(1, 7) / 7 + 1e-4:
        assert recomputed(latex, {"x": x})["out"] == pytest.approx(scene.network([[x]])[0, 0], abs=1e-8)
    rounded = system(scene, "rounded")
    assert "Rounded" in rounded.note and r"out} &\approx" in rounded.latex


@pytest.mark.parametrize(("form", "word"), [("numbers", "Abridged"), ("symbols", "matrix form")])
def test_a_large_network_is_cut_short_and_says_so(form, word):
    scene = Scene(Formula("x y"), ((0, 1),) * 2, Model(Towers(100)))
    equations = system(scene, form)
    assert word in equations.note and word in equations.latex
    assert len(drawn(equations).marks) < 80


def test_a_selected_neuron_is_among_the_abridged():
    scene = Scene(Formula("x"), ((0, 1),), Model(Towers(1000)))
    scene = replace(scene, view=replace(scene.view, selected=((777, 778),)))
    assert "h_{777} &=" in system(scene, "numbers").latex


def test_long_sums_wrap_and_nothing_is_cut_off():
    equations = system(tangle(0), "rounded")
    narrow, wide = drawn(equations, 380), drawn(equations, 3000)
    assert narrow.y[1] > wide.y[1] and narrow.x == (0, 380)
    images = [mark for mark in narrow.marks if isinstance(mark, Image)]
    assert len(images) == sum(2 + len(each.terms) for each in equations.equations)
    assert all(0 <= m.x[0] < m.x[1] <= 380 and 0 <= m.y[0] < m.y[1] <= narrow.y[1] for m in images)
    assert "no equations yet" in drawn(system(blank_document().scene, "numbers")).marks[0].text


@pytest.mark.parametrize(
    ("formula", "names"),
    [
        ("x + y", ["x", "y", "h₁", "out"]),
        ("f(h1, h2) = h1 + h2", ["h₁", "h₂", "hid₁", "out"]),
        ("f(θ, r) = θ + r", ["θ", "r", "h₁", "out"]),
    ],
)
def test_inputs_keep_their_own_names(formula, names):
    scene = Scene(Formula(formula), ((0, 1),) * 2, Model(Towers(1)))
    assert neuron_names(scene, scene.network.neurons[[0, 1, 2, -1]]) == names
    equations = system(scene, "symbols")
    assert equations.latex.isascii() and drawn(equations).marks


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("share (%)", r"\mathrm{share\ (\%)}"),
        ("R&D_$_#", r"\mathrm{R\&D\_\$\_\#}"),
        ("\\", r"\mathrm{\backslash }"),
        ('}{m^2"', r"\mathrm{\}\{m\wedge 2''}"),
        ("2020", r"\mathrm{2020}"),
    ],
)
def test_a_column_stays_text_whatever_its_name(name, latex):
    data = Data(np.array([[0.0], [1.0]]), np.array([[0.0], [1.0]]), (name,))
    equations = system(Scene(data, ((0, 1),), Model(Towers(1))), "numbers")
    assert latex in equations.latex and drawn(equations).marks
