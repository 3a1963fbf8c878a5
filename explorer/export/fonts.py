"""Real text for SVG and PDF: fonts that hold only the glyphs used, and the commands that place them."""

import re
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from html import escape
from io import BytesIO
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from explorer.figures.text.glyphs import BLANK, Glyph, GlyphRun, glyph_shape, load_font

EM = 2048
"""An embedded font's units to its size."""
SVG_EM = 100
"""The size at which SVG text is set before it is scaled. Some programs round sizes and places."""
_EPOCH = 2082844800
"""The start of 1970 in a font's own count. With a fixed date, the same figure gives the same file."""
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
"""Characters that XML forbids, or that would not be shown."""


class FontSubset:
    """Glyphs of one font, with at most one for each character."""

    def __init__(self, font: str, index: int) -> None:
        face = load_font(font)
        self.font, self.index, self.name = font, index, str(face.postscript_name)
        self.glyphs: dict[str, tuple[int, int]] = {}
        """For each character, its glyph's index in this subset and in the whole font."""
        self.kerning: dict[tuple[str, str], float] = {}
        self.ascent, self.descent = face.ascender / face.units_per_EM, face.descender / face.units_per_EM
        self.weight = 600 if "Bold" in face.style_name else 400
        self.italic = "Italic" in face.style_name

    def advances(self) -> list[int]:
        return [round(EM * glyph_shape(self.font, number).advance) for _, number in self.glyphs.values()]

    def build(self, flavor: str | None = None) -> bytes:
        """Makes a TrueType or WOFF file from the outlines, so that the whole font need not be read."""
        from fontTools.fontBuilder import FontBuilder

        names = [".notdef", *(f"g{code}" for code, _ in self.glyphs.values())]
        numbers = [BLANK, *(number for _, number in self.glyphs.values())]
        shapes = {name: self._outline(number) for name, number in zip(names, numbers, strict=True)}
        builder = FontBuilder(EM)
        builder.updateHead(created=_EPOCH, modified=_EPOCH)
        builder.setupGlyphOrder(names)
        builder.setupCharacterMap(dict(zip(map(ord, self.glyphs), names[1:], strict=True)))
        builder.setupGlyf(shapes)
        widths = zip(names, [0, *self.advances()], strict=True)
        builder.setupHorizontalMetrics({name: (width, shapes[name].xMin) for name, width in widths})
        above, below = round(EM * self.ascent), -round(EM * self.descent)
        builder.setupHorizontalHeader(ascent=above, descent=-below)
        builder.setupNameTable(
            {"familyName": self.name, "styleName": "Regular", "psName": self.name}, mac=False
        )
        builder.setupOS2(usWinAscent=above, usWinDescent=below, fsType=0, ulUnicodeRange1=1)
        builder.setupPost(keepGlyphNames=False)
        if self.kerning:
            builder.font["kern"] = self._kerning_table()
        builder.font.flavor = flavor
        builder.save(file := BytesIO())
        return file.getvalue()

    def _kerning_table(self) -> Any:
        from fontTools.ttLib.tables._k_e_r_n import KernTable_format_0, table__k_e_r_n

        table, pairs = table__k_e_r_n(), KernTable_format_0()
        table.version, table.kernTables, pairs.coverage = 0, [pairs], 1  # Horizontal.
        pairs.kernTable = {
            tuple(f"g{self.glyphs[each][0]}" for each in pair): round(EM * kern)
            for pair, kern in self.kerning.items()
        }
        return table

    def _outline(self, number: int) -> Any:
        from fontTools.pens.ttGlyphPen import TTGlyphPen

        vertices, codes, _ = glyph_shape(self.font, number)
        pen = TTGlyphPen(None)
        steps = zip(codes.tolist(), map(tuple, (EM * vertices).round().tolist()), strict=True)
        for code, point in steps:
            match code:  # Matplotlib's. TrueType has no cubic curves.
                case 1:
                    pen.moveTo(point)
                case 2:
                    pen.lineTo(point)
                case 3:
                    pen.qCurveTo(point, next(steps)[1])
                case _:
                    pen.closePath()
        return pen.glyph()


class _Stretch(NamedTuple):
    """Characters of one font and size on one baseline."""

    subset: FontSubset
    first: Glyph
    text: str
    kerns: list[float]
    """How much further each is from the one before than that one's width, in units of their size."""
    gap: float
    """From the end of the stretch before, in units of the run's size."""


class EmbeddedFonts:
    """The fonts of one file, which gather glyphs as its text is written."""

    def __init__(self) -> None:
        self.subsets: list[FontSubset] = []

    def _subset_for(self, glyph: Glyph) -> FontSubset:
        """A character may have several glyphs, as a bracket does. Each goes into a different subset."""
        for subset in self.subsets:
            if subset.font == glyph.font:
                known = subset.glyphs.setdefault(glyph.character, (len(subset.glyphs) + 1, glyph.number))
                if known[1] == glyph.number:
                    return subset
        self.subsets.append(FontSubset(glyph.font, len(self.subsets)))
        return self._subset_for(glyph)

    def _stretches(self, run: GlyphRun) -> Iterator[_Stretch]:
        written = (
            glyph if glyph.character.isprintable() else glyph._replace(character=_writable(glyph.character))
            for glyph in run.glyphs
            if glyph.character
        )
        pen = 0.0
        for (subset, *_), alike in groupby(written, lambda each: (self._subset_for(each), each.y, each.size)):
            glyphs = list(alike)
            kerns, gap, pen = [], glyphs[0].x - pen, glyphs[0].x
            for font, number, _, x, _, size in glyphs:
                kerns.append(round((x - pen) / size, 3))
                pen += size * (kerns[-1] + round(EM * glyph_shape(font, number).advance) / EM)
            yield _Stretch(subset, glyphs[0], "".join(glyph.character for glyph in glyphs), kerns, gap)


class SvgFonts(EmbeddedFonts):
    """Lines are plain text that their fonts kern, since LibreOffice garbles letters placed one by one.

    A program that ignores embedded fonts sets them in Arial, which is everywhere and is narrower than Inter.
    """

    def element(self, run: GlyphRun, attributes: str) -> str:
        """Writes a line as a `text` element, in units of which SVG_EM make its size."""
        parts = []
        for subset, _, text, kerns, gap in self._stretches(run):
            subset.kerning |= {
                pair: kern for pair, kern in zip(pairwise(text), kerns[1:], strict=True) if kern
            }
            style = f' dx="{SVG_EM * gap:.1f}"' * (abs(gap) > 0.002) + ' font-weight="600"' * (
                subset.weight > 400
            )
            parts.append(f'<tspan class="f\0{subset.index}"{style}>{escape(text, quote=False)}</tspan>')
        return _svg_text(attributes, "".join(parts))

    def unseen_element(self, text: str, width: float, attributes: str) -> str:
        """Writes text that can be searched and read aloud, over a formula that is drawn as outlines."""
        fit = f'fill-opacity="0" textLength="{SVG_EM * width:.0f}" lengthAdjust="spacingAndGlyphs"'
        return _svg_text(f"{attributes} {fit}", escape(_writable(text), quote=False))

    def embed(self, svg: str) -> str:
        """Adds the fonts. They are named after their content, since figures in one web page share names."""
        if not self.subsets:
            return svg
        # The glyphs are already in the order in which they are seen, whatever the script.
        rules = "".join(
            f"@font-face{{font-family:f\0{each.index};font-weight:{each.weight};"
            f"src:url(data:font/woff;base64,{b64encode(each.build('woff')).decode()})}}\n"
            f"[class=f\0{each.index}]{{font-family:f\0{each.index},Arial;text-rendering:geometricPrecision;"
            "unicode-bidi:bidi-override}\n"
            for each in self.subsets
        )
        # Qt skips @supports, and LibreOffice this kind of selector. Both try only the first font named.
        style = f"<style>@supports (font-kerning:auto){{\n{rules}}}</style>\n</defs>"
        return svg.replace("</defs>", style, 1).replace("\0", sha256(rules.encode()).hexdigest()[:6] + "-")


def _svg_text(attributes: str, content: str) -> str:
    return (
        f'<text xml:space="preserve" font-family="Arial" font-size="{SVG_EM}" {attributes}>{content}</text>\n'
    )


class PdfFonts(EmbeddedFonts):
    def operators(self, run: GlyphRun, reading: str) -> str:
        """Writes a text object at size 1. A formula is searched and read as `reading`."""
        if reading:
            # Readers take its place and size from the first and the last glyph.
            edge = Glyph(run.glyphs[0].font, BLANK, " ")
            run = GlyphRun((edge, *run.glyphs, edge._replace(x=run.width)), run.width)
        parts = []
        for subset, first, text, kerns, _ in self._stretches(run):
            codes = "".join(
                (f">{-1000 * kern:.0f}<" if kern else "") + f"{subset.glyphs[character][0]:04x}"
                for character, kern in zip(text, kerns, strict=True)
            )
            place = f"{first.size:.4f} 0 0 {first.size:.4f} {first.x:.4f} {first.y:.4f}"
            parts.append(f"/F{subset.index} 1 Tf {place} Tm [<{codes}>] TJ")
        shown = " ".join(parts)
        if reading:
            shown = f"/Span <</ActualText <feff{_utf16(_writable(reading))}>>> BDC {shown} EMC"
        return f"BT {shown} ET"

    def embed(self, document: Any) -> None:
        """Writes the fonts into Matplotlib's `PdfFile`."""
        fonts = {f"F{each.index}": _pdf_font(each, document) for each in self.subsets}
        document.writeObject(document.fontObject, fonts)


def _pdf_font(subset: FontSubset, document: Any) -> Any:
    from matplotlib.backends import backend_pdf

    symbol: Any = backend_pdf.Name

    def stream(data: bytes) -> Any:
        reference = document.reserveObject("font stream")
        document.outputStream(reference, data, extra={"Length1": len(data)})
        return reference

    def dictionary(kind: str, **entries: Any) -> Any:
        reference = document.reserveObject(kind)
        document.writeObject(reference, {"Type": symbol(kind), **entries})
        return reference

    data = subset.build()
    # Six capitals before the name tell subsets of one font apart.
    name = symbol("".join(chr(65 + byte % 26) for byte in sha256(data).digest()[:6]) + "+" + subset.name)
    face = load_font(subset.font)
    descriptor = dictionary(
        "FontDescriptor",
        FontName=name,
        FontFile2=stream(data),
        Flags=4 + 64 * subset.italic,  # Symbolic: its codes are in no standard order.
        FontBBox=[round(1000 * side / face.units_per_EM) for side in face.bbox],
        ItalicAngle=-16 * subset.italic,
        Ascent=round(1000 * subset.ascent),
        Descent=round(1000 * subset.descent),
        CapHeight=700,
        StemV=subset.weight // 5,
    )
    glyphs = dictionary(
        "Font",
        Subtype=symbol("CIDFontType2"),
        BaseFont=name,
        CIDSystemInfo={"Registry": "Adobe", "Ordering": "Identity", "Supplement": 0},
        CIDToGIDMap=symbol("Identity"),
        FontDescriptor=descriptor,
        W=[1, [round(1000 * advance / EM, 2) for advance in subset.advances()]],
    )
    return dictionary(
        "Font",
        Subtype=symbol("Type0"),
        BaseFont=name,
        Encoding=symbol("Identity-H"),
        DescendantFonts=[glyphs],
        ToUnicode=stream(_character_map(subset).encode()),
    )


def _character_map(subset: FontSubset) -> str:
    """The CMap from a subset's codes to Unicode. The format allows a hundred to a block."""
    pairs = [f"<{code:04x}> <{_utf16(character)}>\n" for character, (code, _) in subset.glyphs.items()]
    blocks = (pairs[start : start + 100] for start in range(0, len(pairs), 100))
    return (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
        "/CIDSystemInfo <</Registry (Adobe) /Ordering (UCS) /Supplement 0>> def\n"
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def\n"
        "1 begincodespacerange <0000> <ffff> endcodespacerange\n"
        + "".join(f"{len(block)} beginbfchar\n{''.join(block)}endbfchar\n" for block in blocks)
        + "endcmap CMapName currentdict /CMap defineresource pop end end"
    )


def _writable(text: str) -> str:
    return _UNWRITABLE.sub("\ufffd", text)


def _utf16(text: str) -> str:
    return text.encode("utf-16-be").hex()
