"""Draws a page with one of Matplotlib's renderers. They share no state, so any thread may use one.

Text has the same glyphs in the same places everywhere: as outlines, or as characters of embedded fonts.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import PIL.Image
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.colors import to_hex, to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox

from explorer.arrays import Floats, Ints
from explorer.export.fonts import SVG_EM, PdfFonts, SvgFonts
from explorer.export.page_layout import Page, PageLayer
from explorer.export.solids import Facets
from explorer.figures.marks import CROWD, Curve, Image, Maths, Pixels, Points, Polygons, Text, rgba
from explorer.figures.text.glyphs import GlyphRun, line_glyphs
from explorer.figures.text.metrics import ASCENT, DESCENT
from explorer.figures.text.prose import SLANT
from explorer.figures.text.typeset import formula_glyphs
from explorer.figures.text.unicode_maths import plain_latex

FAR = 1e5
"""Coordinates are clipped to this many pixels, since viewers overflow far beyond it."""
BATCH = 1000
"""The number of facets that are drawn between chances to cancel."""
SEAM = 0.8
"""The width in pixels of a facet's outline, which hides the paper where smoothed edges meet."""
IDENTITY = Affine2D()


class MarkRenderer(ABC):
    """Draws a page's marks. `scale` is the renderer's units to a pixel, counted from the bottom left."""

    uses_markers = True
    """Whether a crowd of points is written as copies of one."""

    def __init__(self, renderer: Any, page: Page, scale: float, height: float) -> None:
        self._renderer, self._page, self._scale, self._height = renderer, page, scale, height
        self._layer = PageLayer(())

    def draw(self) -> Iterator[float]:
        """Draws every mark, and yields the share that is done."""
        page, done = self._page, 0
        self._background()
        marks = [(layer, mark) for layer in page.layers for mark in layer.marks]
        total = len(marks) + sum(len(mark.ends) / 20 for _, mark in marks if isinstance(mark, Facets))
        for self._layer, mark in marks:
            match mark:
                case Facets():
                    vertices, edges = self._place(mark.vertices), np.append(0, mark.ends)
                    for first in range(0, len(mark.ends), BATCH):
                        colours = mark.colours[first : first + BATCH]
                        self._facets(vertices, edges[first : first + BATCH + 1], colours)
                        done += len(colours) // 20
                        yield done / total
                case Curve():
                    self._curve(mark)
                case Polygons():
                    corners = mark.corners[np.isfinite(mark.corners).all(axis=(1, 2))]
                    self._fill(Path.make_compound_path_from_polys(self._place(corners)), mark.colour)
                case Points():
                    self._points(mark)
                case Maths():
                    self._maths(mark)
                case Image():
                    self._orient_image(mark)
                case Text():
                    self._text(mark)
            done += 1
            yield done / total

    def _background(self) -> None:
        if self._page.paper:
            # Past the edges, which a viewer may round outward.
            cover = Affine2D().scale(*np.multiply(self._page.size, self._scale) + 4).translate(-2, -2)
            self._fill(Path.unit_rectangle().transformed(cover), self._page.paper)

    @property
    def _unit(self) -> float:
        return self._scale * self._layer.zoom

    def _on_page(self, pixels: Floats) -> Floats:
        return pixels * [self._scale, -self._scale] + [0, self._height]

    def _place(self, points: Floats) -> Floats:
        return self._on_page((points * self._layer.gain + self._layer.offset).clip(-FAR, FAR)).round(2)

    def _context(self, colour: str = "#000000", width: float = 0) -> GraphicsContextBase:
        context = self._renderer.new_gc()
        context.set_foreground(colour)
        context.set_linewidth(width)
        context.set_joinstyle("round")
        context.set_snap(False)
        if self._layer.window:
            corners = self._on_page(np.reshape(self._layer.window, (2, 2)))
            context.set_clip_rectangle(Bbox(np.sort(corners, axis=0)))
        return context

    def _fill(self, path: Path, colour: str) -> None:
        if len(path):
            self._renderer.draw_path(self._context(), path, IDENTITY, to_rgba(colour))

    def _curve(self, mark: Curve) -> None:
        points = self._place(mark.points)
        if np.isfinite(points[:-1] + points[1:]).all(axis=1).any():
            width = mark.width * self._unit
            context = self._context(mark.colour, width)
            if mark.dashed:
                context.set_dashes(0, [3.5 * width, 2 * width])
            self._renderer.draw_path(context, Path(points), IDENTITY)

    def _points(self, mark: Points) -> None:
        centres = self._place(mark.points[np.isfinite(mark.points).all(axis=1)])
        circle, radius = Path.unit_circle(), mark.size * self._unit / 2
        stroke = self._context(mark.colour, 2 * self._unit)
        context, fill = (self._context(), to_rgba(mark.colour)) if mark.symbol == "disc" else (stroke, None)
        if self.uses_markers and len(centres) > CROWD:
            scaling = Affine2D().scale(radius)
            self._renderer.draw_markers(context, circle, scaling, Path(centres), IDENTITY, fill)
            return
        vertices = centres[:, None] + radius * np.asarray(circle.vertices)
        path = Path(vertices.reshape(-1, 2), np.tile(np.asarray(circle.codes), len(centres)))
        if len(path):
            self._renderer.draw_path(context, path, IDENTITY, fill)

    def _text(self, mark: Text) -> None:
        lines = [line_glyphs(line, mark.bold) for line in mark.text.split("\n")]
        size, leading = mark.size * self._unit, ASCENT + DESCENT
        width, height = max(line.width for line in lines), leading * len(lines)
        # From the top left corner of the text's box.
        placing = Affine2D().translate(-mark.anchor[0] * width, mark.anchor[1] * height).scale(size)
        placing.rotate_deg(mark.angle).translate(*self._place(np.array(mark.at)))
        if mark.backing:
            pad = 3 / mark.size
            box = Affine2D().scale(width + 2 * pad, -height).translate(-pad, 0) + placing
            self._fill(Path.unit_rectangle().transformed(box), mark.backing)
        for row, line in enumerate(lines):
            lean = Affine2D.from_values(
                1, 0, SLANT * mark.italic, 1, (width - line.width) / 2, -ASCENT - row * leading
            )
            self._write(line, Affine2D(placing.get_matrix() @ lean.get_matrix()), mark.colour)

    def _maths(self, mark: Maths) -> None:
        origin = self._place(np.array([mark.x[0], np.interp(mark.baseline, (0, 1), mark.y)]))
        placing = Affine2D().scale(mark.size * self._unit).translate(*origin)
        self._write(formula_glyphs(mark.latex), placing, mark.colour, mark.latex)

    def _write(self, run: GlyphRun, placing: Affine2D, colour: str, latex: str = "") -> None:
        """Draws a line of text, or the formula `latex`, as outlines."""
        if run.glyphs or run.rules:
            vertices, codes = run.outline
            self._fill(Path(placing.transform(vertices).round(2), codes), colour)

    def _orient_image(self, mark: Image) -> None:
        corners = self._place(np.array([mark.x, mark.y]).T)
        across, up = (1 if way else -1 for way in corners[1] > corners[0])
        self._image(mark.pixels[::-up, ::across], *np.sort(corners, axis=0))

    def _image(self, pixels: Pixels, low: Floats, high: Floats) -> None:
        """Draws an image, top row first. Pixels are repeated to about 300 dpi, or viewers blur them."""
        across, down = np.rint(3 * (high - low) / self._scale / pixels.shape[1::-1]).clip(1).astype(int)
        pixels = pixels.repeat(down, axis=0).repeat(across, axis=1)
        self._renderer.draw_image(self._context(), *low, pixels[::-1], Affine2D().scale(*(high - low)))

    @abstractmethod
    def _facets(self, vertices: Floats, edges: Ints, colours: Pixels) -> None:
        """Draws polygons, each with the vertices between two neighbouring `edges`."""


class SvgRenderer(MarkRenderer):
    def _facets(self, vertices: Floats, edges: Ints, colours: Pixels) -> None:
        """Writes the SVG directly, in a third of the bytes that Matplotlib's paths take."""
        writer = self._renderer.writer
        outside = writer.start("g", **self._renderer._get_clip_attrs(self._context()))
        style = {"stroke-width": f"{20 * SEAM * self._scale:g}", "stroke-linejoin": "round"}
        writer.start("g", style, transform=f"matrix(.05 0 0 -.05 0 {self._height:g})")
        for (x, y, *steps), rgb in zip(self._in_relative_steps(vertices, edges), colours, strict=True):
            colour, way = "#" + rgb.tobytes().hex(), " ".join(map(str, steps)).replace(" -", "-")
            writer.element("path", d=f"M{x} {y}l{way}z", fill=colour, stroke=colour, indent=False)
        writer.close(outside)

    def _in_relative_steps(self, vertices: Floats, edges: Ints) -> Iterator[list[int]]:
        """Each facet's first corner and its steps to the others, in twentieths of a unit."""
        points = np.rint(20 * vertices[edges[0] : edges[-1]]).astype(int)
        steps, starts = np.diff(points, axis=0, prepend=0), edges[:-1] - edges[0]
        steps[starts] = points[starts]
        numbers = steps.ravel().tolist()
        return (numbers[a:b] for a, b in pairwise((2 * (edges - edges[0])).tolist()))


class SvgTextRenderer(SvgRenderer):
    """Writes text as characters. Formulas stay outlines, since another font would jumble them."""

    def __init__(self, renderer: Any, page: Page, scale: float, height: float, fonts: SvgFonts) -> None:
        super().__init__(renderer, page, scale, height)
        self._fonts = fonts

    def _write(self, run: GlyphRun, placing: Affine2D, colour: str, latex: str = "") -> None:
        super()._write(run if latex else run.ornaments, placing, colour)
        a, b, c, d, x, y = placing.to_values()
        turn = " ".join(f"{value / SVG_EM + 0:.5g}" for value in (a, -b, -c, d))
        attributes = f'transform="matrix({turn} {x:.2f} {self._height - y:.2f})"'
        if latex:
            text = self._fonts.unseen_element(plain_latex(latex), run.width, attributes)
        else:
            opacity = to_rgba(colour)[3]
            attributes += f' fill="{to_hex(colour)}"' + f' fill-opacity="{opacity:.3g}"' * (opacity < 1)
            text = self._fonts.element(run, attributes)
        if clip := self._renderer._get_clip_attrs(self._context()):
            text = f'<g clip-path="{clip["clip-path"]}">{text}</g>'
        if run.glyphs:  # Matplotlib's writer would indent the line's parts, which adds spaces to it.
            self._renderer.writer._XMLWriter__write(text)


class PdfRenderer(MarkRenderer):
    def __init__(self, renderer: Any, page: Page, scale: float, height: float, fonts: PdfFonts) -> None:
        super().__init__(renderer, page, scale, height)
        self._fonts = fonts

    def _write(self, run: GlyphRun, placing: Affine2D, colour: str, latex: str = "") -> None:
        super()._write(run.ornaments, placing, colour)
        if run.glyphs:
            self._renderer.check_gc(self._context(), to_rgba(colour))
            matrix = " ".join(f"{value:.3f}" for value in placing.to_values())
            text = self._fonts.operators(run, latex and plain_latex(latex))
            self._renderer.file.write(f"q {matrix} cm {text} Q\n".encode())

    def _facets(self, vertices: Floats, edges: Ints, colours: Pixels) -> None:
        """Writes the PDF operators directly, which is many times faster than path by path."""
        self._renderer.check_gc(self._context(width=20 * SEAM * self._scale))
        points = np.rint(20 * vertices[edges[0] : edges[-1]]).astype(int)
        thousandths = np.tile(colours.astype(int) * 999 // 255, 2)
        numbers = np.insert(points.ravel(), (2 * (edges[:-1] - edges[0])).repeat(6), thousandths.ravel())
        start = ".%03d .%03d .%03d rg .%03d .%03d .%03d RG %d %d m"
        form = "".join(start + " %d %d l" * (sides - 1) + " b\n" for sides in np.diff(edges).tolist())
        self._renderer.file.write(f"q .05 0 0 .05 0 0 cm\n{form % tuple(numbers.tolist())}Q\n".encode())


class PixelRenderer(MarkRenderer):
    uses_markers = False  # Agg would move each copy to a whole pixel.

    def _background(self) -> None:
        if self._page.paper:
            np.asarray(self._renderer.buffer_rgba()).view(np.uint32)[:] = rgba(self._page.paper).view(
                np.uint32
            )

    def _image(self, pixels: Pixels, low: Floats, high: Floats) -> None:
        corner = np.rint(low).astype(int)
        size = (np.rint(high).astype(int) - corner).clip(1).tolist()
        image = PIL.Image.fromarray(pixels[::-1]).resize(size, PIL.Image.Resampling.BILINEAR)
        self._renderer.draw_image(self._context(), *corner.tolist(), np.array(image))

    def _facets(self, vertices: Floats, edges: Ints, colours: Pixels) -> None:
        context = self._context()
        context.set_joinstyle("bevel")
        own, starts = vertices[edges[0] : edges[-1]], edges - edges[0]
        closed = np.insert(own, starts[1:], own[starts[:-1]], axis=0)
        paths = [_ClosedPath(closed[a:b]) for a, b in pairwise((starts + np.arange(len(starts))).tolist())]
        fills, none = np.column_stack([colours / 255, np.ones(len(colours))]), np.empty((0, 3, 3))
        placing, edging = (none, np.empty((0, 2)), IDENTITY), (fills, [1.0], [(0, None)], [True])
        self._renderer.draw_path_collection(
            context, IDENTITY, paths, *placing, fills, *edging, [None], "screen", hatchcolors=np.empty((0, 4))
        )


class _ClosedPath:
    """What Agg reads of a closed path. A `Path` takes longer to make than to draw."""

    __slots__ = ("vertices",)
    codes, should_simplify, simplify_threshold = None, False, 0.0

    def __init__(self, vertices: Floats) -> None:
        self.vertices = vertices
