"""Every feature through the API, the command line and the window, at a usual size and a far larger one.

The times are CPU times, with child processes. Commands run in this process, which leaves out the start-up.
"""

import gc
import io
import os
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import partial
from itertools import count, pairwise, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from msgspec.structs import replace
from pptx import Presentation
from PySide6.QtGui import QAction

import explorer
from explorer import cli
from explorer.constructions.deep import Deep
from explorer.constructions.kolmogorov import Kolmogorov
from explorer.constructions.ridges import Ridges
from explorer.constructions.towers import Towers
from explorer.constructions.within import Within
from explorer.course import exercises
from explorer.course.class_marking import mark_class
from explorer.document import logic, tuning
from explorer.document.document import Document, blank_document, default_document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.training import Training
from explorer.document.view import View
from explorer.engine.runs import with_random_weights
from explorer.export import formats
from explorer.export.request import ExportRequest
from explorer.learning.examples import examples
from explorer.learning.settings import Settings
from explorer.targets.expressions import as_table
from explorer.targets.formula import Formula
from explorer.targets.sets import published_spirals, rings
from explorer.topics.cascade.growth import example
from explorer.topics.playground import new_playground
from explorer.ui.panels.data.preview import TablePreview
from explorer.ui.topics.cascade.dock import CascadePanel
from explorer.work import finish
from tests.benchmarks.dragging import real_window
from tests.benchmarks.timing import Row
from tests.ui.driver import dialog, settle, wait_for

LINE, PLANE = ((-2.0, 3.0),), ((-2.0, 3.0), (-1.0, 2.0))
SPACE = (*PLANE, (0.0, 1.5))
PATIENCE = 120
_fresh = count()


def formula(domain):
    """A new one each time, so that nothing is cached."""
    return f"cos(2x)exp(-{('x', 'y', '(y+z)')[len(domain) - 1]}^2/4)+{next(_fresh)}/1000"


def described(text, domain):
    return f"--target {text} --domain {','.join(f'{low}:{high}' for low, high in domain)}"


def dense(*sizes, activation="tanh"):
    random = np.random.default_rng(0)
    layers = [(random.normal(0, a**-0.5, (a, b)), random.normal(0, 0.5, b)) for a, b in pairwise(sizes)]
    kinds = [activation] * (len(layers) - 1) + ["identity"]
    return explorer.Network.from_layers((*layer, kind) for layer, kind in zip(layers, kinds, strict=True))


def saved(document):
    explorer.save(document, "in.nnx")
    return explorer.load("in.nnx")


def command(*lines):
    def act():
        for line in lines:
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as told:
                # Status 1 is training that ran out of epochs or units.
                assert cli.main(line.split()) in (0, 1), told.getvalue()

    return act


def shown(window, document):
    """Until every panel has its exact picture, and the error its proof."""
    window.workspace.open(document)
    wait_for(lambda: window.workspace.worker.idle, PATIENCE)
    settle(window)


def awaited(window, work):
    done = []
    window.workspace.tasks.run("Working", work, done.append)
    wait_for(lambda: done, PATIENCE)


def played(window, dock):
    dock.toggle()
    wait_for(lambda: not dock.player.playing, PATIENCE)
    assert not dock.player.fault


# A feature yields each door's name and action. What it does in between is not timed.


def built(window, recipe, domain, function, words):
    text = formula(domain)
    yield "API", lambda: function(text)
    yield "command", command(f"build {words} {described(formula(domain), domain)} -o a.nnx", "report a.nnx")
    yield "window", lambda: shown(window, Document(Scene(Formula(formula(domain)), domain, Model(recipe))))


def towers(window, total, domain=PLANE):
    side = round(total ** (1 / len(domain)))

    def measured(text):
        return explorer.max_error(explorer.towers(text, domain, side), text, domain)

    return built(window, Towers(side), domain, measured, f"towers --count {side}")


def ridges(window, units):
    side = round(units**0.5)

    def measured(text):
        return explorer.max_error(explorer.ridges(text, PLANE, side, side), text, PLANE)

    return built(window, Ridges(side, side), PLANE, measured, f"ridges --directions {side} --steps {side}")


def compiled(window, digits):
    """`build` prints the proven bound, so there is no report, which would count a great many regions."""
    error, text = 10.0**-digits, formula(PLANE)

    def measured():
        return explorer.max_error(explorer.approximate(text, PLANE, error, "deep").network, text, PLANE)

    yield "API", measured
    yield "command", command(f"build deep --error {error} {described(formula(PLANE), PLANE)} -o a.nnx")
    yield "window", lambda: shown(window, Document(Scene(Formula(formula(PLANE)), PLANE, Model(Deep(error)))))


def fewest(window, waves):
    """The window asks every family, to an error of its own choice, which the other doors then get too."""
    domain = ((0.0, np.pi * waves),)
    shown(window, Document(Scene(Formula(f"cos(2x)+{next(_fresh)}/1000"), domain, Model(Towers(4)))))
    (action,) = [each for each in window.findChildren(QAction) if "neurons do I need" in each.text()]

    def asked():
        action.trigger()
        settle(window)
        wait_for(lambda: not window.workspace.tasks.busy(), PATIENCE)

    yield "window", asked
    error = window.workspace.scene.training.question.tolerance
    yield "API", lambda: explorer.approximate(f"cos(2x)+{next(_fresh)}/1000", domain, error, "fewest")
    words = described(f"cos(2x)+{next(_fresh)}/1000", domain)
    yield "command", command(f"build fewest {words} --error {error} -o a.nnx")


def kolmogorov(window, squares):
    side = round(squares**0.5)

    def measured(text):
        return explorer.max_error(explorer.kolmogorov(text, PLANE, side, 5), text, PLANE)

    return built(window, Kolmogorov(side, 5), PLANE, measured, f"kolmogorov --cells {side} --patterns 5")


def within(window, error, family, domain):
    def proven(text):
        return explorer.approximate(text, domain, error, family)

    return built(window, Within(error, family), domain, proven, f"within --error {error} --family {family}")


def pieces(window, total):
    return within(window, 2 / total**2, "relu", LINE)


def rectangles(window, total):
    return within(window, 1.5 / total**0.5, "towers", PLANE)


def boolean(window, rows):
    def separable():
        weights = np.random.default_rng(next(_fresh)).normal(size=rows.bit_length() - 1)
        sums = np.array(list(product((-1, 1), repeat=len(weights)))) @ weights
        return "".join(np.where(sums > 0, "1", "0"))

    column = separable()
    yield "API", lambda: (explorer.boolean(column), explorer.separate(column))
    yield "command", command(f"build boolean --table {separable()} -o a.nnx", "report a.nnx")
    scene = logic.with_table(logic.new_table().scene, as_table(column := separable()))
    yield "window", lambda: shown(window, Document(logic.with_logic_network(scene, explorer.boolean(column))))


def table(window, rows):
    x, y = np.random.default_rng(0).uniform(-2, 2, (2, rows))
    np.savetxt("in.csv", np.c_[x, y, np.sin(x * y)], "%.5f", ",", header="x,y,z", comments="")

    def used():
        window.files.open(Path("in.csv"))
        preview = dialog(window, TablePreview)
        wait_for(preview.go.isEnabled)
        preview.go.click()

    yield "API", lambda: explorer.read_table("in.csv")
    yield "command", command("build towers --data in.csv -o a.nnx")
    yield "window", used


def training(window, units):
    network, text = dense(1, units, 1), formula(LINE)
    x, y = examples(Formula(text), LINE, network)
    plan = Training(Settings("adam", epochs=500))
    document = saved(
        Document(Scene(Formula(text), LINE, Model(network=network), View(slow_start=False), plan))
    )
    yield "API", lambda: explorer.fit(network, x, y, method="adam", epochs=500)
    yield "command", command("train in.nnx --method adam --epochs 500 -o a.nnx")
    shown(window, document)
    yield "window", lambda: played(window, window.docks.panel("training"))


def playground(window, rows):
    scene, data = new_playground().scene, rings(count=rows)
    settings = replace(scene.training.settings, epochs=300)
    plan, view = replace(scene.training, settings=settings), replace(scene.view, slow_start=False)
    document = saved(Document(with_random_weights(replace(scene, target=data, view=view, training=plan))))
    options = {"method": "adam", "epochs": 300, "batch_size": 60, "held_out": 0.2, "overfit": True}
    yield "API", lambda: explorer.fit(document.network, data.points, data.values, **options)
    yield (
        "command",
        command("train in.nnx --method adam --epochs 300 --batch-size 60 --held-out 0.2 --overfit -o a.nnx"),
    )
    shown(window, document)
    yield "window", lambda: played(window, window.docks.panel("training"))


def cascade(window, rows):
    data = published_spirals(count=rows)
    scene = example(data, "spirals").scene
    plan = replace(scene.training, cascade=replace(scene.training.cascade, most_units=6))
    document = saved(Document(replace(scene, view=replace(scene.view, slow_start=False), training=plan)))
    yield "API", lambda: explorer.cascade(data.points, data.values, most_units=6)
    yield "command", command("train in.nnx --method cascade --most-units 6 -o a.nnx")
    shown(window, document)
    yield "window", lambda: played(window, window.panel(CascadePanel))


def regions(window, units):
    network = dense(2, units // 2, units // 2, 1, activation="relu")
    document = saved(Document(Scene(None, PLANE, Model(network=network), View(regions="slope"))))
    yield "API", lambda: explorer.regions(network, PLANE)
    yield "command", command("report in.nnx")
    yield "window", lambda: shown(window, document)


def many_inputs(window, inputs):
    network, domain = dense(inputs, 16, 1), ((-1.0, 1.0),) * inputs
    document = saved(Document(Scene(Formula("x1*x2"), domain, Model(network=network))))
    yield "API", lambda: explorer.max_error(network, "x1*x2", domain)
    yield "command", command("report in.nnx")
    yield "window", lambda: shown(window, document)


def onnx_in(window, units):
    explorer.save(dense(64, units, 10, activation="relu"), "in.onnx")
    yield "API", lambda: explorer.load("in.onnx")
    yield "command", command("report in.onnx")
    yield "window", lambda: window.files.open(Path("in.onnx"))


def exported(window, make, name, **options):
    """`make` gives a new document for each door."""
    document, words = make(), "".join(f" --{key} {value}" for key, value in options.items())
    yield "API", lambda: explorer.export_figure(document, name, **options)
    saved(make())
    yield "command", command(f"export in.nnx -o {name}{words}")
    shown(window, document := make())
    yield "window", lambda: awaited(window, formats.export(document, Path(name), ExportRequest(**options)))


def export_of_towers(name):
    def feature(window, total):
        recipe = Towers(round(total**0.5))
        return exported(window, lambda: Document(Scene(Formula(formula(PLANE)), PLANE, Model(recipe))), name)

    return feature


def many_outputs(window, outputs):
    return exported(window, lambda: Document(Scene(None, LINE, Model(network=dense(1, 8, outputs)))), "a.png")


def talk(window, slides, name, **options):
    steps = explorer.lesson("towers").steps

    def make():
        """Each slide has a domain of its own, so that none is drawn from another's results."""
        made = [steps[k % 2] for k in range(slides)]
        for k, step in enumerate(made):
            domain = tuple((low, high + 1e-9 * next(_fresh)) for low, high in step.scene.domain)
            made[k] = replace(step, scene=replace(step.scene, domain=domain))
        return Document(made[0].scene, tuple(made))

    return exported(window, make, name, **options)


def deck_on_template(window, slides):
    Presentation().save("template.pptx")
    return talk(window, slides, "a.pptx", template="template.pptx")


def marking(window, files):
    document, random = (
        finish(exercises.build_exercise(exercises.find_exercise("five-towers"))),
        np.random.default_rng(0),
    )
    (folder := Path(f"returned-{files}")).mkdir(exist_ok=True)
    for k in range(files):
        own = tuning.with_biases(document.scene, document.network.groups[-1].neurons, random.normal(0, 0.1))
        explorer.save(replace(document, scene=own), folder / f"{k}.nnx")
    yield "command", command(f"check five-towers {folder} -o a.csv")
    yield "window", lambda: awaited(window, mark_class(document, [folder], Path("a.csv")))


FEATURES = [
    # The job, the feature, two sizes, and the power of the size that the work itself grows by.
    ("Build and measure {:,} towers", towers, 400, 4_000, 1),
    ("Build and measure {:,} towers of three inputs", partial(towers, domain=SPACE), 1_000, 10_000, 1),
    ("Build and measure {:,} steps in ridges", ridges, 144, 1_444, 1),
    ("Compile a formula to an error of 1e-{}", compiled, 2, 4, 2),
    ("Search for the fewest neurons for {} waves", fewest, 2, 6, 2),
    ("Build and measure a Kolmogorov network of {:,} squares", kolmogorov, 100, 1_000, 1),
    ("Approximate and prove, about {:,} ReLU pieces", pieces, 500, 5_000, 1),
    ("Approximate and prove, about {:,} towers in 2-D", rectangles, 500, 5_000, 1),
    ("Build and separate a truth table of {:,} rows", boolean, 256, 4_096, 1),
    ("Load a table of {:,} rows", table, 10_000, 100_000, 1),
    ("Train {:,} units for 500 epochs, on 16 points a unit", training, 16, 160, 2),
    ("Train a playground of {:,} points for 300 epochs", playground, 200, 2_000, 1),
    ("Grow a cascade of 6 units on {:,} rows", cascade, 194, 1_940, 1),
    ("Find the regions of {:,} ReLUs", regions, 20, 200, 2),
    ("Measure a network of {:,} inputs", many_inputs, 40, 400, 1),
    ("Open {:,} units from ONNX", onnx_in, 100, 1_000, 1),
    ("Write {:,} towers as ONNX", export_of_towers("a.onnx"), 400, 4_000, 1),
    ("Write {:,} towers as source", export_of_towers("a.py"), 400, 4_000, 1),
    ("Draw {:,} towers as PNG", export_of_towers("a.png"), 400, 4_000, 1),
    ("Draw {:,} outputs as PNG", many_outputs, 100, 1_000, 1),
    ("Export a deck of {:,} lesson steps", partial(talk, name="a.pptx"), 2, 20, 1),
    ("Export {:,} lesson steps on a template", deck_on_template, 2, 20, 1),
    ("Export {:,} lesson steps as a web page", partial(talk, name="a.html"), 1, 5, 1),
    ("Mark {:,} files", marking, 10, 100, 1),
]


def cpu_time(window, act):
    def now():
        return time.process_time() + os.times().children_user + os.times().children_system

    start = now()
    act()
    wait_for(lambda: window.workspace.worker.idle, PATIENCE)
    settle(window)
    return now() - start


def door_times(window, feature, size):
    shown(window, blank_document())
    times = {door: cpu_time(window, act) for door, act in feature(window, size)}
    assert window.banner.isHidden(), "the window complained"
    return times


def listed(times):
    return ", ".join(f"{door} {1e3 * seconds:,.0f} ms" for door, seconds in times.items())


def run(features=FEATURES):
    with TemporaryDirectory() as folder, real_window() as window, chdir(folder):
        window.files.when_safe = lambda then: then()  # Nobody is there to say whether to save.
        scenes = (
            replace(default_document().scene, target=Formula(formula(PLANE)), domain=PLANE) for _ in range(3)
        )
        redraw = min(cpu_time(window, lambda s=scene: shown(window, Document(s))) for scene in scenes)
        for job, feature, usual, large, power in features:
            door_times(window, feature, usual)  # The first use pays for imports.
            gc.freeze()  # As the app does with its modules, or a collection would land on some door.
            few, many = (door_times(window, feature, size) for size in (usual, large))
            first = "API" if "API" in few else "command"
            for size, times in (usual, few), (large, many):
                least = times[first] + redraw
                peer = f"{first} and one redraw, {1e3 * least:,.0f} ms"
                yield Row(job.format(size), listed(times), peer, least / max(times.values()), 0.33)
            growth, door = (large / usual) ** power, max(few, key=lambda door: many[door] / few[door])
            peer = f"{growth:g} times the usual {door}, {1e3 * growth * few[door]:,.0f} ms"
            ours = f"{door} {1e3 * many[door]:,.0f} ms"
            yield Row(f"{job.format(large)}, growth", ours, peer, growth * few[door] / many[door], 0.5)
