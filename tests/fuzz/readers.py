"""Each reader: how to damage a valid sample for it, and what must then work or raise InputError."""

import json
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from functools import cache
from io import BytesIO, StringIO
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
import onnx
import xlsxwriter
from PIL import Image

import explorer
from explorer import InputError
from explorer.cli import main
from explorer.document import clipboard
from explorer.document.migration import as_read_then
from explorer.engine.marking import grade_work
from explorer.exchange.onnx_writer import model_bytes
from explorer.export import render
from explorer.export.deck import draw_slide
from explorer.export.request import ExportOptions
from explorer.figures.text import prose, unicode_maths
from explorer.figures.text.typeset import typeset
from explorer.figures.themes import LIGHT
from explorer.figures.ticks import written_ticks
from explorer.targets import tables
from explorer.targets.domain import parse_domain
from explorer.targets.expressions import parse_boolean
from explorer.targets.formula import Formula
from explorer.targets.gallery import gallery
from explorer.targets.reading import read
from explorer.topics import live_numbers
from explorer.topics.registry import VIEWS, draw_view
from explorer.work import finish
from tests.exchange.test_keras_reader import layer, legacy_file
from tests.exchange.test_onnx_reader import Graph
from tests.fuzz import mutations
from tests.targets.test_pasting import PASTED

SAVED = sorted((Path(__file__).parents[1] / "document" / "saved").glob("*.nnx"))
SMALL = ExportOptions(dpi=10)
FORMULAS = [
    *(example.formula for example in gallery()),
    *("x^2 + y² < 1 and not x > 0", "|x - 1| / sqrt(2pi), max(x, 0)", r"\frac{1}{1 + e^{-x}}", "x1 mod 2"),
    *PASTED,
]
BOOLEANS = ["a and not b", "(a xor b) or c", "x1 & ~x2 | x3", "¬p ∨ (q ∧ r)", "a -> b", "a nand 1"]
DOMAINS = ["-3:3", "-pi:pi, 0:2pi", "0:1e-3, -1/2:sqrt(2), 5:6"]
TABLES = [
    "x,y,z\n0,1.5,2\n1,-2e3,3\n2,0.25,\n3,4,5\n",
    'Survey\r\n\r\ndate;cost;class\r\n2024-01-31;"1.234,5";a\r\n2024-02-01;7,5;b\r\n2024-02-02;NA;a\r\n',
    "# heights\n\t0\t1\t2\n0\t1\t2\t3\n1\t4\t5\t6\n2\t7\t8\t9\n",
    "| a | b |\n|---|---|\n| 10% | $3 |\n| 20% | $4 |\n",
    "  1.0  2.0\n  3.0  4.5\n  5.0  6.0\n",
    "when,at,on,n\n13/02/98,3:45 PM,TRUE,1\n01/03/98,10:00:01.5,false,2\n02/03/98,23:59,True,4\n",
    "t,q,n\n2024-03-09T14:30+01:00,2020Q1,1\n2024-03-10T14:30Z,Q2 2020,2\n2024-03-11T09:00Z,Jan-49,4\n",
    "year,month,day,date,n\n2020,Jan,5,20200105,1\n2020,Feb,29,20200229,3\n2021,Mar,1,20210301,2\n",
    "site,2019,2020\nnorth,11,14\nsouth,3,8\n",
    "sky,wind,play\nsun,yes,no\nrain,no,yes\nfog,no,yes\nsun,yes,no\n",
    "% r\n@relation r\n@attribute 'a b' real\n@attribute k {u,v}\n@data\n1.5,'u'\n?,v\n2,v\n",
    "4 2 1\n0 0\n0\n0 1\n1\n1 0\n1\n1 1\n0\n",
]
PROSE = [
    r"**Bold $h_1$** costs $5, *or* \$6: $$\sum\limits_i x$$ and \[\int_0^1 f\].",
    r"Each is \(\sigma(w(x - a)) - \frac{1}{2} x_1^{2}\). The worst is {{worst:2}}, of {{towers}}.",
    r"\(\sum_{i=1}^n \left| \sqrt{x} \right| \le 1,000\) and \(\mathrm{a}\,\hat y\): {{output 0.5}}",
    "{{recipe count}} {{functions 2}}\n{{slope equal}} {{race cascade}} {{shape_rms 2-3-1}} {{regions}}",
]


class Reader(NamedTuple):
    suffix: str
    damaged: Callable
    """From a random generator, the bytes of a file."""
    use: Callable


def of_text(samples, use):
    return Reader(
        ".txt",
        lambda rng: mutations.text(rng, rng.choice(samples), samples).encode(errors="surrogatepass"),
        lambda path: use(path.read_bytes().decode(errors="surrogatepass")),
    )


@cache
def scene(name):
    return explorer.load(SAVED[0].with_name(f"{name}.nnx")).scene


def use_formula(text):
    formula = Formula(text)
    assert formula.latex and formula(np.full((2, formula.inputs), 0.5)).shape == (2, formula.outputs)
    assert typeset(formula.latex, 8, "black").size and read(formula.reading).text == formula.reading
    formula.check(((-1.0, 2.0),) * formula.inputs)


def use_prose(text):
    prose.wrap_text(prose.words(text), 14, 300, lambda word, _: len(word) / 2)
    prose.estimate_words(text)
    unicode_maths.plain(text)
    finish(live_numbers.fill_numbers(text, scene("sketch")))


def use_table(table):
    """Each of the first columns is tried as the input too, with its axis."""
    for name in [*list(table)[:5], *table.extras]:
        with suppress(InputError):
            choice = tables.guess(table, (name,))
            data = tables.to_data(
                table, tables.ColumnChoice(choice.inputs, choice.outputs, choice.kind, "day-first")
            )
            for notation, side in zip(data.notations, data.domain, strict=False):
                written_ticks(*side, 6, notation)
                notation.write(side[0])
    tables.to_data(table, tables.guess(table))


def use_table_file(path):
    use_table(explorer.read_table(path))


def table_file(rng):
    text = rng.choice(TABLES).encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    return mutations.raw(rng, text)


def picture_file(rng):
    mode, kind = rng.choice([("RGB", "JPEG"), ("L", "JPEG"), ("P", "PNG"), ("RGBA", "PNG"), ("I;16", "PNG")])
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.linear_gradient("L").resize((9, 6)).convert(mode).save(data := BytesIO(), kind, exif=exif)
    return mutations.raw(rng, data.getvalue())


@cache
def workbook():
    with xlsxwriter.Workbook(data := BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"created": np.datetime64("2024-01-01T00:00").item()})
        sheet, day = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.write_row(0, 0, ["day", "x", "on", "class"])
        for k in range(1, 4):
            sheet.write(k, 0, 45_000 + k, day)
            sheet.write_row(k, 1, [k / 3, k > 1, "ab"[k % 2]])
    return data.getvalue()


def clip(rng):
    source = scene(rng.choice(["blocks", "lifts", "spline-curves", "softmax"]))
    ids = source.network.neurons[rng.choice([0, source.network.inputs]) :]
    return json.dumps(mutations.tree(rng, json.loads(clipboard.copy_neurons(source, ids)))).encode()


def use_clip(path):
    pasted = clipboard.paste_neurons(scene("lifts"), path.read_text())
    finish(draw_view("network", pasted, LIGHT, (400, 300)))
    explorer.save(explorer.Document(pasted), path.with_suffix(".nnx"))
    explorer.load(path.with_suffix(".nnx"))


def onnx_file(rng):
    names = ["blocks", "lifts", "softmax", "trained", "truth-table", "towers", "spline-curves"]
    source = scene(rng.choice(names))
    data = model_bytes(source.network, source.domain)
    if rng.random() < 0.2:
        return mutations.raw(rng, data)
    mutations.message(rng, model := onnx.load_from_string(data))
    return model.SerializeToString()


@cache
def keras_file(kind):
    ones = np.ones(2)
    weights = {"dense": [np.eye(2), ones], "batch_normalization": [ones] * 4, "normalization": [ones, ones]}
    layers = [
        layer("InputLayer", "x", batch_shape=[None, 2]),
        layer("Normalization", "n", "x", axis=[-1]),
        layer("Dense", "d", "n", activation="tanh", use_bias=True),
        layer("BatchNormalization", "b", "d", axis=-1, epsilon=0.5),
        layer("LeakyReLU", "l", "b", negative_slope=0.1),
        layer("Rescaling", "r", "l", scale=2.0, offset=1.0),
        *[layer("Add", "a", "r", "x"), layer("Concatenate", "c", "a", "d", axis=-1)] * (kind == "Functional"),
    ]
    with h5py.File(stored := BytesIO(), "w") as file:
        for folder, arrays in weights.items():
            file.update({f"layers/{folder}/vars/{k}": array for k, array in enumerate(arrays)})
    config = {"layers": layers, "input_layers": ["x", 0, 0], "output_layers": [["c", 0, 0]]}
    model = json.dumps({"class_name": kind, "config": config})
    return mutations.zipped({"config.json": model, "model.weights.h5": stored.getvalue()})


def h5_file(rng):
    def damage(file):
        file.attrs["model_config"] = json.dumps(mutations.tree(rng, json.loads(file.attrs["model_config"])))

    return legacy_file(damage) if rng.random() < 0.5 else mutations.raw(rng, legacy_file())


def exported_onnx_file(rng):
    """In the manner of other exporters: a fixed batch, a convolution, and scikit-learn's operators."""
    g, ml = Graph((3, 1, 2)), {"domain": "ai.onnx.ml"}
    h = g.Flatten(g.Clip(g.Conv("x", g.w(2, 1, 2), g.w(2)), -1e9, 6.0))
    h = g.Sub(np.ones((3, 2)), g.Expand(g.Slice(h, [0], [2], [1]), g.Shape(g.Exp(h))))
    y = g.LinearClassifier(h, coefficients=g.w(6), intercepts=g.w(3), post_transform="LOGISTIC", **ml)
    g.nodes[-1].output.append("p")
    y = rng.choice([y, g.ArgMax(g.Normalizer("p", norm="L1", **ml), axis=1), g.ReduceMean(h, [1])])
    mutations.message(rng, model := g.model(y))
    return model.SerializeToString()


def use_model(path):
    network = explorer.load(path).network
    assert network(np.zeros((2, network.inputs))).shape == (2, network.outputs)


def use_document(path):
    """One refusal does not excuse the rest: the window would go on to them."""
    document = explorer.load(path)
    explorer.save(document, path.with_name("again.nnx"))
    with redirect_stdout(StringIO()):
        main(["report", str(path)])
    for name, kind in VIEWS.items():
        with suppress(InputError):
            if kind.applies(document.scene):
                finish(draw_view(name, document.scene, LIGHT, (200, 150)))
    for step in document.steps:
        with suppress(InputError):
            render.pixels(finish(draw_slide(step, SMALL)), SMALL)
    if document.exercise:
        assert document.exercise.goal.text
        finish(grade_work(document.exercise, document.scene))


READERS = {
    "formula": of_text(FORMULAS, use_formula),
    "old-formula": of_text(FORMULAS, lambda text: as_read_then(text[:1000])),
    "boolean": of_text(BOOLEANS, parse_boolean),
    "domain": of_text(DOMAINS, parse_domain),
    "prose": of_text(PROSE, use_prose),
    "pasted-table": of_text(TABLES, lambda text: use_table(tables.parse(text))),
    "csv": Reader(".csv", table_file, use_table_file),
    "xlsx": Reader(".xlsx", lambda rng: mutations.archive(rng, workbook(), workbook()), use_table_file),
    "picture": Reader(".png", picture_file, use_table_file),
    "clipboard": Reader(".json", clip, use_clip),
    "onnx": Reader(".onnx", onnx_file, use_model),
    "onnx-exported": Reader(".onnx", exported_onnx_file, use_model),
    "h5": Reader(".h5", h5_file, use_model),
    "keras": Reader(
        ".keras",
        lambda rng: mutations.archive(rng, *map(keras_file, rng.sample(["Sequential", "Functional"], 2))),
        use_model,
    ),
    "nnx": Reader(
        ".nnx",
        lambda rng: mutations.archive(rng, *(path.read_bytes() for path in rng.sample(SAVED, 2))),
        use_document,
    ),
}
