"""The network diagram as TikZ source, with named nodes and styles that are meant to be edited."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

import numpy as np

from explorer.arrays import Floats
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.export.request import ExportOptions
from explorer.figures.annotations import DrawingPlacement, draw_annotation, ink_of, label_words
from explorer.figures.context import PlotContext
from explorer.figures.diagram.captions import captions, weight_labels
from explorer.figures.diagram.drawing import anchor_nodes, lit_neurons
from explorer.figures.diagram.layout import NODE, DiagramLayout, DiagramNode, lay_out
from explorer.figures.diagram.routes import CORNER
from explorer.figures.marks import Drawing, Points, Rect, Text, rgba
from explorer.figures.names import DIGITS, neuron_names
from explorer.figures.text.prose import spans
from explorer.figures.text.unicode_maths import plain_latex
from explorer.figures.themes import THEMES, Theme
from explorer.network.edits import is_frozen
from explorer.words import counted

UNIT = 0.025
"""Centimetres to a unit of the diagram. Its 10-unit labels are then LaTeX's 7 points."""
_PAGE = r"""% Compile with pdflatex. For Beamer, load tikz and paste the tikzpicture into a frame, inside
% \resizebox{{!}}{{0.7\textheight}}{{...}} if too tall, or \resizebox{{\linewidth}}{{!}}{{...}} if too wide.
\documentclass[tikz, border=6pt]{{standalone}}
\begin{{document}}
{page}\begin{{tikzpicture}}[
    x={unit}cm, y=-{unit}cm, text=nnink, inner sep=1pt,
    neuron/.style={{circle, draw=nnmuted, fill=nnpanel, minimum size={side}cm, inner sep=0pt}},
    input/.style={{neuron, fill=nnpaper}},
    lift/.style={{input, rectangle, rounded corners=3pt}},
    factor/.style={{draw=nnmuted}},
    hidden/.style={{neuron}},
    output/.style={{neuron, draw=nnaccent, thick}},
    block/.style={{neuron, rectangle, rounded corners=3pt, double=nnpaper}},
    positive/.style={{draw=nnpositive, semithick}},
    negative/.style={{draw=nnnegative, semithick}},
    zero/.style={{draw=nnmuted, dotted}},
    bus/.style={{draw=nnmuted}},
    frozen/.style={{rectangle, draw=nnink, fill=nnpaper, minimum size=0.36cm}},
    heading/.style={{font=\footnotesize\bfseries}},
    note/.style={{font=\scriptsize, text=nnmuted}},
    weight/.style={{font=\scriptsize, fill=nnpaper, rounded corners=1pt}},
  ]
{body}
\end{{tikzpicture}}
\end{{document}}
"""
_COLOURS = ("paper", "panel", "ink", "muted", "accent", "positive", "negative")
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_PLAIN_DIGITS = str.maketrans(DIGITS + _SUPERSCRIPTS, "0123456789" * 2 + "-")
_GREEK = {
    sign: (str.title if sign.isupper() else str.lower)(unicodedata.name(sign).split()[-1])
    for sign in "αβγδεζηθικμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ"
} | {"λ": "lambda", "Λ": "Lambda"}
"""The names of Greek letters in LaTeX. Unicode spells lambda without the b."""
_SIGNS = {"×": "times", "∞": "infty", "·": "cdot", "≤": "leq", "≥": "geq", "≈": "approx", "→": "to"}
_ESCAPES = {
    **{sign: "\\" + sign for sign in "#%&_{}"},
    **{sign: f"${sign}$" for sign in "<>|"},
    **{sign: f"${{\\{name}}}$" for sign, name in (_GREEK | _SIGNS).items()},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    '"': "''",
    "−": "$-$",
    "√": r"$\surd$",
    "$": r"$\$$",
}
_NATIVE = re.compile("[ -~ßæøåœłÆØÅŒŁ–—‘’“”…°]|[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")
"""Matches the decomposed characters that pdflatex sets with no package."""
_COMMANDS = "|".join(
    [
        "frac|sqrt|sum|prod|int|cdots|ldots|left|right|hat|bar|vec|mathrm|mathbf|mathcal|varepsilon|varphi",
        "ell|partial|nabla|in|pm|neq|max|min|exp|log|sin|cos|tanh",
        *_GREEK.values(),
        *_SIGNS.values(),
    ]
)
_PLAIN_FORMULA = re.compile(
    r"(?!.*\^\^)(?:[-\w +=<>()\[\]{}^.,;:!'|/*]|\\[,;{}|]|\\(?:" + _COMMANDS + ")(?![a-zA-Z]))*", re.ASCII
)
"""Matches mathematics that needs no package and can do nothing but be typeset."""


def tikz(scene: Scene, options: ExportOptions) -> str:
    theme = THEMES[options.theme]
    layout = lay_out(scene, lit_neurons(PlotContext(scene, scene.network, theme, (0, 0))))
    if not layout.nodes:
        raise InputError("The network is empty, so there is no diagram.")
    names = dict(zip(layout.nodes, neuron_names(scene, [node.ids[0] for node in layout.nodes]), strict=True))
    sections: dict[str, Iterable[str]] = {
        "Colours": (rf"\definecolor{{nn{c}}}{{HTML}}{{{getattr(theme, c)[1:].upper()}}}" for c in _COLOURS),
        "Neurons": (_neuron(node, name) for node, name in names.items()),
        "Links": _links(layout, names),
        "Junctions: a boxed weight is frozen": _junctions(scene, layout),
        "Captions": _captions(scene, layout, theme, set(names.values())),
        "Weights": (_label("weight", mark.at, mark.text) for mark in weight_labels(scene, layout, theme)),
    }
    sections["Annotations"] = _annotations(scene, layout, theme)
    if options.title:
        place = r"\node[above=8pt, font=\large\bfseries] at (current bounding box.north)"
        sections["Title"] = [f"{place} {{{escape_latex(options.title)}}};"]
    filled = {title: own for title, lines in sections.items() if (own := list(lines))}
    body = "\n".join(f"  {line}" for title, lines in filled.items() for line in (f"% {title}", *lines))
    dark = options.theme == "dark" and not options.transparent
    page = f"\\pagecolor[HTML]{{{theme.paper[1:].upper()}}}\n" if dark else ""
    return _PAGE.format(page=page, unit=UNIT, side=f"{NODE * UNIT:g}", body=body)


def escape_latex(text: str) -> str:
    """Plain text as LaTeX that needs no package."""

    def piece(match: re.Match[str]) -> str:
        lowered, _, sign = match.groups()
        if not sign:
            return f"${{}}{'_' if lowered else '^'}{{{match[0].translate(_PLAIN_DIGITS)}}}$"
        if sign not in _ESCAPES and not _NATIVE.fullmatch(unicodedata.normalize("NFD", sign)):
            raise InputError(f"pdflatex cannot set “{sign}”. Leave it out, or export a PDF.")
        return _ESCAPES.get(sign, sign)

    text = unicodedata.normalize("NFC", " ".join(text.split()))
    return re.sub(f"([{DIGITS}]+)|([{_SUPERSCRIPTS}]+)|(.)", piece, text)


def _node_name(name: str) -> str:
    """A node's name in TikZ."""
    plain = name.replace("²", "sq").replace("·", "by").translate(_PLAIN_DIGITS)
    key = "".join(_GREEK.get(sign, sign) for sign in plain)
    # A column's name may hold anything, and a node's may not.
    return re.sub("[^A-Za-z0-9 _-]", lambda sign: f"u{ord(sign[0]):x}", key)


def _neuron(node: DiagramNode, name: str) -> str:
    stem = name.rstrip(DIGITS)
    # One letter is a variable, and so is set in italics.
    label = f"${stem}$" if len(stem) == 1 and stem.isascii() else escape_latex(stem)
    label = (label + escape_latex(name[len(stem) :])).replace("$${}", "")
    if node.group.role == "lift":
        label = rf"\textit{{{escape_latex(name)}}}"
    style, label = (
        ("block", counted(len(node.ids), "unit")) if node.part.is_block else (node.group.role, label)
    )
    small = r", font=\scriptsize" if node.part.is_block or len(name) > 4 else ""
    return rf"\node[{style}{small}] ({_node_name(name)}) at {_point(node.at)} {{{label}}};"


def _links(layout: DiagramLayout, names: dict[DiagramNode, str]) -> Iterator[str]:
    for wire, path, square in zip(layout.wires, layout.paths, layout.squared, strict=True):
        style = "positive" if wire.weight > 0 else "negative" if wire.weight < 0 else "zero"
        style = style if wire.has_weight else "factor"
        port = path[-1, 1] - wire.end.at[1]
        shift = f"[yshift={-port * UNIT:g}cm]" if round(port) else ""
        start, end = f"({_node_name(names[wire.start])}.east)", f"({shift}{_node_name(names[wire.end])}.west)"
        if square:
            yield rf"\draw[bus] {start} -- {_point(path[CORNER])} |- {end};"
        else:
            yield rf"\draw[{style}] {_curve(path, start, end)};"


def _junctions(scene: Scene, layout: DiagramLayout) -> Iterator[str]:
    for index in np.flatnonzero(layout.squared):
        wire, at = layout.wires[index], _point(layout.paths[index, CORNER])
        if is_frozen(scene.network, *wire.pairs[0]):
            yield rf"\node[frozen] at {at} {{}};"
        colour = "positive" if wire.weight > 0 else "negative" if wire.weight < 0 else "muted"
        yield rf"\fill[nn{colour}] {at} circle (3pt);"


def _curve(path: Floats, start: str, end: str) -> str:
    """A link's TikZ path: one Bézier curve if that fits, or else its points, as for an arc round neurons."""
    t = np.linspace(0, 1, len(path))[:, None]
    basis = 3 * t * (1 - t) * np.hstack([1 - t, t])
    rest = path - path[0] - (3 - 2 * t) * t**2 * (path[-1] - path[0])
    pulls = np.linalg.lstsq(basis, rest)[0]
    if abs(basis @ pulls - rest).max() < 1:
        return f"{start} .. controls +{_point(pulls[0])} and +{_point(pulls[1])} .. {end}"
    return f"plot[smooth] coordinates {{{start} {' '.join(map(_point, path[1:-1]))} {end}}}"


def _captions(scene: Scene, layout: DiagramLayout, theme: Theme, names: set[str]) -> Iterator[str]:
    for mark in captions(scene, layout, theme, {}):
        if isinstance(mark, Points):
            yield r"\fill[nnmuted] " + " ".join(f"{_point(at)} circle (1pt)" for at in mark.points) + ";"
        elif isinstance(mark, Text):
            # Here a neuron's name stands inside it.
            name, _, rest = mark.text.partition(", ")
            if text := rest if name in names else mark.text:
                note = "note, fill=nnpaper" if mark.backing else "note"
                yield _label("heading" if mark.bold else note, mark.at, text)


def _annotations(scene: Scene, layout: DiagramLayout, theme: Theme) -> Iterator[str]:
    drawing = Drawing((), (0, 1), (0, 1), anchor_nodes(scene, layout))
    placement = DrawingPlacement(Rect(-1e6, -1e6, 1e6, 1e6), 10, drawing, 1, np.zeros(2))
    for each in scene.annotations_on("network"):
        if not (drawn := draw_annotation(each, label_words(each.text), placement, theme)):
            continue
        ink = "{{rgb,255:red,{};green,{};blue,{}}}".format(*rgba(ink_of(each.colour, theme)))
        if each.kind == "arrow":
            yield rf"\draw[-stealth, thick, color={ink}] {' -- '.join(map(_point, drawn.outline))};"
        elif each.kind == "highlight":
            box = f"{_point(drawn.at)} rectangle {_point(drawn.end)}"
            yield rf"\filldraw[thick, color={ink}, fill opacity=0.15] {box};"
        if each.text:
            middle = _point(np.reshape(drawn.box, (2, 2)).mean(axis=0))
            yield rf"\node[font=\footnotesize, fill=nnpaper, text={ink}] at {middle} {{{_prose(each.text)}}};"


def _prose(text: str) -> str:
    """A label as LaTeX. A formula goes in as it is only if all its commands are known to be mere signs."""
    pieces = []
    for span in spans(text):
        if span.maths and _PLAIN_FORMULA.fullmatch(span.text):
            piece = f"${span.text}$"
        else:
            piece = escape_latex(plain_latex(span.text) if span.maths else span.text)
            piece = " " * span.text[0].isspace() + piece + " " * span.text[-1].isspace()
        piece = rf"\textbf{{{piece}}}" if span.bold else piece
        pieces.append(rf"\textit{{{piece}}}" if span.italic else piece)
    return "".join(pieces)


def _label(style: str, at: Iterable[float], text: str) -> str:
    return rf"\node[{style}] at {_point(at)} {{{escape_latex(text)}}};"


def _point(at: Iterable[float]) -> str:
    return "(" + ", ".join(f"{round(float(value), 1) + 0:g}" for value in at) + ")"
