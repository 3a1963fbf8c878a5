"""Loading 1,000,000 rows, against pandas' C parser, which is told each file's format."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from explorer.targets.tables import read
from tests.benchmarks.timing import race

ROWS = 1_000_000


def run():
    random = np.random.default_rng(0)
    plain = pd.DataFrame(random.normal(size=(ROWS, 3)).round(6), columns=["x", "y", "z"])
    labelled = plain.assign(kind=random.choice(["Öl", "Wasser", "Gas"], ROWS))
    cases = {
        "numbers": (plain, {}),
        "with an index": (plain.reset_index(), {}),
        "with a text column": (labelled, {}),
        "with NA cells": (plain.mask(random.random(plain.shape) < 0.02), {}),
        "with decimal commas": (plain, {"sep": ";", "decimal": ","}),
        "in Windows-1252, with decimal commas": (
            labelled,
            {"sep": ";", "decimal": ",", "encoding": "cp1252"},
        ),
        "between spaces": (plain, {"sep": " "}),
        "with 17 digits": (pd.DataFrame(random.normal(size=(ROWS, 3)), columns=plain.columns), {}),
        "with CRLF": (plain, {"lineterminator": "\r\n"}),
    }
    with TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, (frame, options) in cases.items():
            frame.to_csv(path, index=False, na_rep="NA", **options)
            np.testing.assert_array_equal(read(path)["z"], frame["z"])
            options.pop("lineterminator", None)
            ours, peer = partial(read, path), partial(pd.read_csv, path, **options)
            yield race(f"Load {ROWS:,} rows, {name}", ours, peer, 0.5)
