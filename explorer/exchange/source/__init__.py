"""A network as short Python source for NumPy, PyTorch or Keras."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from textwrap import fill
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.document.view import CodeDialect
from explorer.errors import InputError
from explorer.exchange.source.dialects import KERAS, NUMPY, PYTORCH, Spelling
from explorer.exchange.source.models import WIDTH, model
from explorer.exchange.source.walk import SourceModel
from explorer.network.network import Network

SPELLINGS: dict[CodeDialect, Spelling] = {"numpy": NUMPY, "pytorch": PYTORCH, "keras": KERAS}
MOST_INLINE = 200
"""How many numbers may stand in the code."""
OPENING = '"""net(x) takes'
"""How exported source begins, by which `atomic.py` tells it from a script that must not be replaced."""


@dataclass(frozen=True, eq=False)
class Source:
    text: str
    needs: str = ""
    """The name of the file that it reads its weights from, if any."""
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict, repr=False)

    @cached_property
    def beside(self) -> dict[str, bytes]:
        """The files that belong beside the text, by name. They are packed on first use."""
        if not self.needs:
            return {}
        packed = BytesIO()
        np.savez_compressed(packed, allow_pickle=False, **self.arrays)
        return {self.needs: packed.getvalue()}


def source(network: Network, dialect: CodeDialect = "numpy", stem: str = "net") -> Source:
    """Code that defines `net`, to be saved as `stem`.py."""
    if dialect not in SPELLINGS:
        raise InputError(f"There is no dialect {dialect!r}. Choose from {', '.join(SPELLINGS)}.")
    spelling, walk = SPELLINGS[dialect], SourceModel(network)
    blocks = model(walk, spelling)
    code = "\n\n\n".join(blocks)
    needs = f"{stem}.npz" if sum(array.size for array in walk.arrays.values()) > MOST_INLINE else ""
    standard = ["import math"] if "math." in code else []
    imports = [
        "import numpy as np",
        *spelling.imports,
        *(["from keras import ops"] if "ops." in code else []),
    ]
    if needs:
        standard.append("from pathlib import Path")
        numbers = [f"weights = np.load(Path(__file__).with_name({_quoted(needs)}))"]
        numbers += [f'{name} = weights["{name}"]  # {array.shape}' for name, array in walk.arrays.items()]
        numbers.append("weights.close()")  # Windows lets no later export replace a file that is open.
    else:
        numbers = [_literal(name, array) for name, array in walk.arrays.items()]
    head: list[Sequence[str]] = [
        [f'{OPENING} float64 points (n, {network.inputs}) to outputs (n, {network.outputs})."""'],
        standard,
        imports,
        spelling.setup,
        numbers,
    ]
    gap = "\n\n\n" if code.startswith(("def", "class")) else "\n\n"
    text = "\n\n".join("\n".join(lines) for lines in head if lines) + gap + code + "\n"
    return Source(text, needs, walk.arrays)


def _quoted(text: str) -> str:
    escaped = text.encode("unicode_escape").decode().replace('"', r"\"")
    return f'"{escaped}"'


def _literal(name: str, array: NDArray[Any]) -> str:
    """Writes an array with the shortest digits that give the same numbers back."""
    if len(line := f"{name} = np.array({array.tolist()})") <= WIDTH:
        return line
    if array.ndim == 2 and array.shape[1] == 1:
        return _literal(name, array[:, 0]) + "[:, None]"
    rows = [f"{row}," for row in array.tolist()] if array.ndim == 2 else [f"{array.tolist()}"[1:-1] + ","]
    hanging = " " * (3 + array.ndim)
    lines = [
        fill(row, WIDTH, initial_indent="    ", subsequent_indent=hanging, break_on_hyphens=False)
        for row in rows
    ]
    return "\n".join([f"{name} = np.array([", *lines, "])"])
