"""A picture as a matrix of heights: its brightness, from 0 for black to 1 for white."""

import warnings
from io import BytesIO

import numpy as np
from PIL import Image, ImageOps

from explorer.errors import InputError
from explorer.targets.tables.table import Table

MOST_PIXELS = 64_000_000
LONGEST_SIDE = 316
"""A larger picture is shrunk, since towers cannot be more than this along each of two inputs."""
TOO_LARGE = f"The picture has more than the limit of {MOST_PIXELS:,} pixels. Save a smaller copy."


def read_picture(data: bytes) -> Table:
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(BytesIO(data), formats=("PNG", "JPEG")) as file,
        ):
            check_pixels(size := file.size)
            file.draft("L", (2 * LONGEST_SIDE, 2 * LONGEST_SIDE))
            upright = ImageOps.exif_transpose(file)
            return heights_of(upright, size if upright.size == file.size else (size[1], size[0]))
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(TOO_LARGE) from error
    except (OSError, SyntaxError, ValueError, TypeError) as error:
        raise InputError("The picture is damaged, or is cut short.") from error


def check_pixels(size: tuple[int, int]) -> None:
    if size[0] * size[1] > MOST_PIXELS:
        raise InputError(TOO_LARGE)
    if min(size) < 2:
        raise InputError("A picture needs at least 2 × 2 pixels.")


def heights_of(picture: Image.Image, size: tuple[int, int]) -> Table:
    """Its columns are named 0, 1, …, and its first row is the top one. `size` is what it was saved at."""
    grey = _brightness(picture)
    white = 255 if grey.mode == "L" else 65_535
    notes = ["A pixel's height is its brightness, from 0 for black to 1 for white."]
    if max(size) > LONGEST_SIDE:
        width, height = (max(round(side * LONGEST_SIDE / max(size)), 2) for side in size)
        grey = grey.resize((width, height), Image.Resampling.BOX)
        notes.append(f"The picture was shrunk from {size[0]:,} × {size[1]:,} to {width} × {height} pixels.")
    heights = np.asarray(grey, float).T.copy() / white
    return Table({str(k): column for k, column in enumerate(heights)}, tuple(notes), picture=True)


def _brightness(picture: Image.Image) -> Image.Image:
    """What is transparent lies on white paper."""
    if picture.mode.startswith("I"):  # 16 bits
        return picture.convert("F")
    if not picture.has_transparency_data:
        return picture.convert("L")
    paper, picture = Image.new("L", picture.size, 255), picture.convert("RGBA")
    paper.paste(picture.convert("L"), mask=picture.getchannel("A"))
    return paper
