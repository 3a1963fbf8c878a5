"""The numbers of whatever is selected, each with the edit that changes it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import floor, isfinite, log10

import numpy as np
from msgspec.structs import replace

from explorer.arrays import Interval, Ints, distinct, find
from explorer.constructions.blocks import TITLES, Block
from explorer.constructions.dense import scattered
from explorer.document import tuning
from explorer.document.arrangement import selected_subcircuit
from explorer.document.id_runs import among, runs
from explorer.document.scene import Scene
from explorer.engine.matrices import LinkSpan
from explorer.errors import InputError
from explorer.figures.names import by_role, group_of, neuron_names
from explorer.figures.ticks import short
from explorer.network.activation_specs import SPECS
from explorer.network.activations import Activation
from explorer.network.dead import describe_dead
from explorer.network.graph import LINK, RecordArray, graph, keys, table
from explorer.words import counted

MOST_KNOBS = 16
"""Of one kind. More go in a table."""
MOST_INSPECTED = 500_000
"""Neurons. The links of more are not listed."""
ALIKE = 10
"""Numbers share a scale unless they are more than so many times apart."""
FARTHEST = 1e150
"""Of a slider's ends, so that their ratio is finite. A typed number may lie beyond."""


@dataclass(frozen=True)
class Knob:
    label: str
    value: float | None
    """None where it has no meaning, as for the position of a step whose weight is zero."""
    edit: Callable[[Scene, float], Scene]
    usual: Interval | None = None
    """What its slider should span at least. By default that lies about zero."""
    log: bool = False
    help: str = ""
    name: str = ""
    """What it is called on the command line, if not by its label."""
    pair: tuple[int, int] | None = None
    """Which weight or bias it is, as `set_frozen` takes them."""
    layer: int = 0
    """The id of the group that it feeds. The weights into one layer always share a scale."""


@dataclass(frozen=True, eq=False)
class KnobSet:
    title: str
    knobs: list[Knob] = field(default_factory=list)
    hint: str = ""
    spans: list[LinkSpan] = field(default_factory=list)
    """What the table can show."""
    activations: frozenset[str] = frozenset()
    """Those of the neurons that a choice of activation would change."""
    of_hidden: bool = False
    """Whether those are the hidden ones, out of all neurons or of a selection that has outputs too."""
    block: bool = False
    joint: bool = False
    """Whether they could have a softmax: they are outputs, and the network has several."""


def selection_knobs(scene: Scene) -> KnobSet:
    ids = scene.selected
    if len(ids):
        own = runs(ids)
        if step := selected_subcircuit(scene):
            layers = sum(bool(len(among(own, group.neurons))) for group in scene.network.groups)
            hint = f"{counted(len(ids), 'ReLU')} in {counted(layers, 'layer')}."
            return KnobSet(f"The block for {step.text}", hint=hint, block=True)
        for index, part in enumerate(scene.model.parts):
            if part.block and part.neurons == own:
                knobs = list(block_knobs(scene, index, part.block, ids))
                return KnobSet(TITLES[part.block.kind], knobs, block=True)
        if len(ids) > MOST_INSPECTED:
            kinds = frozenset(g.activation.name for g in scene.network.weighted if len(among(own, g.neurons)))
            return KnobSet(
                f"{len(ids):,} neurons", hint="Select fewer to see their links.", activations=kinds
            )
        return _neuron_knobs(scene, ids)
    if scene.view.selected_links:
        sources, targets = np.array(scene.view.selected_links).T
        links = graph(scene.network).between(sources, targets)
        links = links[np.isin(keys(links), keys(table(LINK, sources, targets, 0)))]
        if len(links) and not len(links := graph(scene.network).tunable(links)):
            return KnobSet("Link into a lift", hint="It carries a factor, and has no weight.")
        if len(links) > MOST_KNOBS:
            spans = [LinkSpan("Into their neurons", distinct(links["target"]))]
            return KnobSet(f"{len(links):,} links", hint="Their weights are in the table.", spans=spans)
        if len(links):
            return KnobSet("Link" if len(links) == 1 else f"{len(links)} links", _weight_knobs(scene, links))
    return _all_knobs(scene)


def _all_knobs(scene: Scene) -> KnobSet:
    network, title = scene.network, "Weights and biases"
    count = network.parameter_count
    if not count:
        return KnobSet(title, hint="There are none yet. Add neurons in the Network panel.")
    spans = [
        LinkSpan(f"Into {_list_neurons(scene, group.neurons)}", group.neurons) for group in network.weighted
    ]
    kinds = frozenset(() if scene.model.recipe else (kind.name for kind in tuning.hidden_activations(scene)))
    if scene.model.recipe or count > MOST_KNOBS:
        hint = _dead_hint(scene) or f"Select a neuron or a link, or see all {count:,} in a table."
        return KnobSet(title, [], hint, spans, kinds, of_hidden=True)
    ids = np.concatenate([group.neurons for group in network.weighted])
    knobs = _parameter_knobs(scene, ids, graph(network).links)
    return KnobSet(title, knobs, _dead_hint(scene), [], kinds, of_hidden=True)


def _dead_hint(scene: Scene) -> str:
    if scene.model.recipe or scene.network.inputs != len(scene.domain) or len(scene.network.neurons) > 1000:
        return ""
    random = np.random.default_rng(0)
    return describe_dead(scene.network, np.vstack([scattered(scene.domain, random) for _ in range(32)]))


def _neuron_knobs(scene: Scene, ids: Ints) -> KnobSet:
    flat, name = graph(scene.network), _list_neurons(scene, ids)
    roles = by_role(scene.network)
    units = ids[~np.isin(ids, np.append(roles["input"], roles["lift"]))]
    incoming, outgoing = flat.between(None, units), flat.tunable(flat.between(ids, None))
    outgoing = outgoing[~np.isin(outgoing["target"], units)]
    chosen = tuning.activation_targets(scene, units)
    kinds = {g.activation for g in scene.network.groups[1:] if find(g.neurons, chosen)[0].any()}
    activations = frozenset(kind.name for kind in kinds)
    knobs, spans = [], []
    if len(kinds) == 1 and SPECS[sloped := min(activations)].slope is not None:
        knobs.append(
            Knob(
                "ELU alpha" if sloped == "elu" else "Leaky slope",
                next(iter(kinds)).slope,
                lambda now, slope: tuning.with_activation(now, chosen, Activation(sloped, slope)),
                (0, 2 if sloped == "elu" else 1),
            )
        )
    if len(ids) == len(incoming) == 1 and all(kind.spec.reach is not None for kind in kinds):
        knobs += _step_knobs(scene, *incoming[0].tolist())
    if len(units) + len(incoming) <= MOST_KNOBS:
        knobs += _parameter_knobs(scene, units, incoming)
    else:
        knobs += _parameter_knobs(scene, units, incoming[:0]) if len(units) == 1 else []
        spans.append(LinkSpan(f"Into {name}", units))
    if len(outgoing) <= MOST_KNOBS:
        knobs += _weight_knobs(scene, outgoing)
    else:
        spans.append(LinkSpan(f"Out of {name}", ids, outgoing=True))
    hint = f"Links: {len(incoming):,} in, {len(outgoing):,} out." if spans or not knobs else ""
    if len(kinds) == 1 and (curve := next(iter(kinds)).curve):
        ends = f"from {short(curve.knots[0])} to {short(curve.knots[-1])}"
        hint = f"Its curve has {len(curve.knots):,} knots, {ends}. {hint}".strip()
    if any(each.joint for each in kinds):
        hint = f"The outputs share their softmax, so each depends on all. {hint}".strip()
    kind = "Neuron" if len(units) else "Lift" if ids[0] in roles["lift"] else "Input"
    title = f"{len(ids):,} neurons" if len(ids) > 1 else f"{kind} {name}"
    joint = len(roles["output"]) > 1 and bool(np.isin(units, roles["output"]).all())
    return KnobSet(title, knobs, hint, spans, activations, len(chosen) < len(units), joint=joint)


def weight_knob(scene: Scene, source: int, target: int, value: float) -> Knob:
    ends = neuron_names(scene, [source, target])
    return Knob(
        " → ".join(ends),
        value,
        lambda now, weight: tuning.with_weights(now, source, target, weight),
        help="The weight of this link",
        name=".".join(["weight", *ends]),
        pair=(source, target),
        layer=group_of(scene.network, target).id,
    )


def bias_knob(scene: Scene, neuron: int, value: float) -> Knob:
    (name,) = neuron_names(scene, neuron)
    return Knob(
        f"Bias of {name}",
        value,
        lambda now, bias: tuning.with_biases(now, neuron, bias),
        name=f"bias.{name}",
        pair=(neuron, neuron),
        layer=group_of(scene.network, neuron).id,
    )


def offset_knob(scene: Scene, neuron: int, bias: float) -> Knob:
    """The bias, or for a step unit in threshold notation θ = −b."""
    if not (scene.view.thresholds and graph(scene.network).activation(neuron).name == "step"):
        return bias_knob(scene, neuron, bias)
    (name,) = neuron_names(scene, neuron)
    return Knob(
        f"Threshold of {name}",
        0.0 - bias,
        lambda now, threshold: tuning.with_biases(now, neuron, 0.0 - threshold),
        help="θ: the unit fires when its weighted sum reaches this",
        name=f"threshold.{name}",
        pair=(neuron, neuron),
        layer=group_of(scene.network, neuron).id,
    )


def _weight_knobs(scene: Scene, links: RecordArray) -> list[Knob]:
    return [weight_knob(scene, *link) for link in links.tolist()]


def _parameter_knobs(scene: Scene, ids: Ints, links: RecordArray) -> list[Knob]:
    """Each neuron's weights and then its bias, in the order of its equation."""
    flat, knobs = graph(scene.network), []
    for neuron, bias in zip(ids.tolist(), flat.rows(ids)["bias"].tolist(), strict=True):
        knobs += [*_weight_knobs(scene, links[links["target"] == neuron]), offset_knob(scene, neuron, bias)]
    return knobs


def _step_knobs(scene: Scene, source: int, neuron: int, weight: float) -> list[Knob]:
    flat = graph(scene.network)
    position = -float(flat.rows(neuron)["bias"]) / weight if weight else np.inf
    known = isfinite(position)
    return [
        Knob(
            "Step position",
            # The last digits of a quotient are only rounding.
            float(f"{position:.14g}") + 0.0 if known else None,
            lambda now, value: tuning.with_step(now, neuron, position=value),
            _range_of(scene, source),
            help="−b/w: where the step stands. Changes the bias.",
        ),
        Knob(
            "Step steepness",
            abs(weight) if known else None,
            lambda now, value: tuning.with_step(now, neuron, steepness=value),
            (0.1, 1000),
            log=True,
            help="|w|. Changes the weight and the bias together, so that the step stays in place.",
        ),
    ]


def block_knobs(scene: Scene, index: int, block: Block, ids: Ints) -> Iterator[Knob]:
    own = scene.model.parts[index].neurons

    def edit(name: str, axis: int | None = None) -> Callable[[Scene, float], Scene]:
        def apply(now: Scene, value: float) -> Scene:
            # The controls may lag behind an edit that moved the block among the parts, or took it away.
            found = [(k, p.block) for k, p in enumerate(now.model.parts) if p.block and p.neurons == own]
            if not found:
                raise InputError("That block is no longer there.")
            place, present = found[0]
            old = getattr(present, name)
            new = value if axis is None else (*old[:axis], value, *old[axis + 1 :])
            return tuning.with_block(now, place, replace(present, **{name: new}))

        return apply

    for axis, (position, width) in enumerate(zip(block.position, block.width, strict=True)):
        sources = graph(scene.network).between(None, block.entries(ids, axis)[0])["source"]
        low, high = _range_of(scene, sources[0]) if len(sources) else scene.domain[0]
        which = f" {axis + 1}" if len(block.position) > 1 else ""
        yield Knob(f"Position{which}", position, edit("position", axis), (low, high))
        if block.kind in ("tower", "tower2"):
            yield Knob(f"Width{which}", width, edit("width", axis), ((high - low) / 100, high - low), True)
    yield Knob("Slope" if block.kind == "hinge" else "Height", block.height, edit("height"))
    if block.kind != "hinge":
        yield Knob("Steepness", block.steepness, edit("steepness"), (1, 1000), True)


def reach(size: float, margin: float = 2) -> float:
    """A round number of at least `margin` × `size`; and at least 2, unless that would hide the value."""
    if size < 1 / FARTHEST or 0.002 <= size <= 1:
        return 2.0
    decade = 10.0 ** floor(log10(margin * size))
    return next(step * decade for step in (1, 2, 5, 10, 20) if step * decade >= margin * size)


def shared_reaches(knobs: Sequence[Knob]) -> list[float]:
    """How far each knob's slider runs to either side of zero.

    A layer's weights share a scale, and so do its biases. Scales that are alike become one.
    """
    kinds = [(knob.layer, bool(knob.pair and knob.pair[0] == knob.pair[1])) for knob in knobs]
    sizes = dict.fromkeys(kinds, 0.0)
    for kind, knob in zip(kinds, knobs, strict=True):
        sizes[kind] = max(sizes[kind], min(abs(knob.value or 0), FARTHEST))
    # Biases that are all zero say nothing of their scale.
    sizes = {kind: size or sizes.get((kind[0], False), 0.0) for kind, size in sizes.items()}
    reaches, shared = {}, np.inf
    for kind in sorted(sizes, key=lambda kind: -reach(sizes[kind], 1.2)):
        own = reach(sizes[kind], 1.2)
        reaches[kind] = shared = shared if shared <= ALIKE * own else own
    return [reaches[kind] for kind in kinds]


def _range_of(scene: Scene, neuron: int) -> Interval:
    """An input's interval; for any other neuron, what a squashing one can give."""
    place = np.flatnonzero(scene.network.groups[0].neurons == neuron)
    return scene.domain[place[0]] if len(place) else (-1, 1)


def _list_neurons(scene: Scene, ids: Ints) -> str:
    few = len(ids) <= 3
    return (", " if few else " … ").join(neuron_names(scene, ids if few else ids[[0, -1]]))
