"""Writes a looping GIF frame by frame, so that only two frames are ever held."""

from collections.abc import Iterable, Sequence
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image
from scipy.spatial import KDTree

from explorer.arrays import distinct
from explorer.figures.marks import Pixels, rgba

COLOURS = 255
"""The size of the palette. Index 0 is kept for pixels that stay as they were."""
EXACT = 32
"""So many of the commonest colours are kept as they are: the paper, the ink, lines and fills."""


def palette(samples: Iterable[Pixels], wanted: Sequence[str] = ()) -> Pixels:
    """Chooses up to COLOURS RGB colours for opaque RGBA pictures. It has the `wanted` ones, however rare."""
    own = _pack_colours(np.array([rgba(colour) for colour in wanted], np.uint8).reshape(-1, 4))
    tallies = [_tally(own, np.full(len(own), 1 << 40))]
    for sample in samples:
        flat = _pack_colours(sample).ravel()
        starts = np.append(0, np.flatnonzero(flat[1:] != flat[:-1]) + 1)
        tallies.append(_tally(flat[starts], np.diff(starts, append=len(flat))))
    colours, counts = _tally(*map(np.concatenate, zip(*tallies, strict=True)))
    order = np.argsort(-counts, kind="stable")
    rgb, counts = _unpack_colours(colours[order]), counts[order]
    if len(rgb) <= COLOURS:
        return rgb
    # By the root of its count, so that a thin line is not outvoted by a large surface.
    votes = np.repeat(rgb[EXACT:], np.ceil(np.sqrt(counts[EXACT:] / 16)).astype(int), axis=0)
    rest = Image.fromarray(votes[None]).quantize(COLOURS - EXACT, Image.Quantize.MEDIANCUT).getpalette()
    return np.concatenate([rgb[:EXACT], np.array(rest, np.uint8).reshape(-1, 3)[: COLOURS - EXACT]])


class Gif:
    """A GIF writer. Frames share one palette and are not dithered, so what stands still cannot flicker."""

    def __init__(self, file: IO[bytes], colours: Pixels) -> None:
        self._file, self._colours, self._nearest = file, colours, KDTree(colours)
        self._indices = np.zeros(1 << 24, np.uint8)
        """For each colour that has been met, its place in the palette."""
        self._last: NDArray[np.uint32] | None = None

    def add(self, pixels: Pixels, seconds: float) -> None:
        now = _pack_colours(pixels)
        if self._last is None:
            screen = Image.new("P", now.shape[::-1])
            screen.putpalette((bytes(3) + self._colours.tobytes()).ljust(768, b"\0"))
            self._file.writelines(GifImagePlugin.getheader(screen, info={"loop": 0, "background": 1})[0])
        changed = np.ones(now.shape, bool) if self._last is None else now != self._last
        self._last = now
        # Even a frame like the last needs a pixel, to take its time.
        changed[0, 0] |= not changed.any()
        rows, columns = (np.flatnonzero(changed.any(axis=axis)) for axis in (1, 0))
        box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        patch = np.zeros(changed[box].shape, np.uint8)
        patch[changed[box]] = self._palette_indices(now[box][changed[box]] & 0xFFFFFF)
        corner, duration = (int(columns[0]), int(rows[0])), round(1000 * seconds)
        image = Image.fromarray(patch)
        chunks = GifImagePlugin.getdata(image, corner, duration=duration, transparency=0, disposal=1)
        self._file.writelines(chunks)

    def finish(self) -> None:
        self._file.write(b";")

    def _palette_indices(self, colours: NDArray[np.uint32]) -> Pixels:
        indices = self._indices[colours]
        if indices.all():
            return indices
        new = distinct(colours[indices == 0])
        self._indices[new] = self._nearest.query(_unpack_colours(new))[1] + 1
        return self._indices[colours]


def _pack_colours(pixels: Pixels) -> NDArray[np.uint32]:
    return np.ascontiguousarray(pixels).view("<u4")[..., 0]


def _unpack_colours(colours: NDArray[np.uint32]) -> Pixels:
    return colours.astype("<u4")[:, None].view(np.uint8)[:, :3]


def _tally(
    colours: NDArray[np.uint32], counts: NDArray[np.number]
) -> tuple[NDArray[np.uint32], NDArray[np.number]]:
    distinct, which = np.unique(colours, return_inverse=True)
    return distinct, np.bincount(which, counts)
