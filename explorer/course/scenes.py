"""A scene from a table of changes to the one before it. The keys are described in docs/teaching.md."""

from collections.abc import Generator, Iterator
from typing import get_type_hints

from msgspec import convert
from msgspec.structs import replace

from explorer.course import networks, targets
from explorer.document import logic, tuning
from explorer.document.document import blank_document
from explorer.document.id_runs import runs
from explorer.document.scene import Scene
from explorer.engine.comparisons import run_comparison
from explorer.engine.experiments import train_scene
from explorer.engine.runs import with_random_weights
from explorer.errors import InputError
from explorer.topics.declaration import SceneKey
from explorer.topics.registry import TOPICS
from explorer.topics.toml_tables import DEFAULT, TomlTable, check_keys, merge_fields, prefix_errors
from explorer.work import Work


def scene_from(table: TomlTable, before: Scene | None = None) -> Work[Scene]:
    """Applies a table to the scene before it. The keys take effect in the order of KEYS."""
    scene = before or blank_document().scene
    check_keys(table, KEYS)
    for key, change in KEYS.items():
        if key not in table or table[key] is False:
            continue
        with prefix_errors(key):
            # The type of a change's second parameter says what its key may hold.
            _, kind, *_ = get_type_hints(change, include_extras=True).values()
            changed = change(scene, convert(table[key], kind))
            scene = (yield from changed) if isinstance(changed, Generator) else changed
    _ = scene.network
    return scene


def _fresh(scene: Scene, _: bool) -> Scene:
    return blank_document().scene


def _settings(scene: Scene, table: TomlTable) -> Scene:
    return scene.with_training(settings=merge_fields(scene.training.settings, table))


def _with_random_weights(scene: Scene, _: bool) -> Scene:
    return with_random_weights(scene)


def _view(scene: Scene, table: TomlTable) -> Scene:
    if table.get("selected", DEFAULT) != DEFAULT:
        neurons = convert(table["selected"], list[int])
        if missing := [neuron for neuron in neurons if neuron not in scene.network.neurons]:
            raise InputError(f"There is no neuron {missing[0]} to select.")
        table = table | {"selected": runs(neurons)}
    return replace(scene, view=merge_fields(scene.view, table))


def _row(scene: Scene, row: int) -> Scene:
    if not (scene.samples and 0 <= row < len(scene.samples.points)):
        raise InputError(f"The target has no row {row}.")
    return replace(scene, view=replace(scene.view, **logic.at_row(scene, row)))


def _train(scene: Scene, epochs: int) -> Work[Scene]:
    """Trains for so many epochs. The scene's own number of them is left for the reader's run."""
    network, losses = yield from train_scene(_settings(scene, {"epochs": epochs}))
    return tuning.with_all_weights(scene, network).with_training(losses=losses)


def _with_comparison(scene: Scene, epochs: int) -> Work[Scene]:
    brief = _settings(scene, {"epochs": epochs})
    return scene.with_training(contenders=(yield from run_comparison(brief)))


_SHARED_KEYS: dict[str, SceneKey] = {
    "fresh": _fresh,
    "target": targets.with_target,
    "domain": targets.with_domain,
    "recipe": networks.with_recipe,
    "layers": networks.with_layers,
    "shape": networks.with_shape,
    "unit": networks.with_unit,
    "blocks": networks.with_blocks,
    "network": networks.with_named_network,
    "compose": networks.with_second,
    "merge": networks.with_merged,
    "lifts": networks.with_lifts,
    "unlink": networks.without_links,
    "activations": networks.with_activations,
    "weights": networks.with_weights,
    "biases": networks.with_biases,
    "settings": _settings,
    "randomise": _with_random_weights,
    "train": _train,
    "compare": _with_comparison,
    "view": _view,
    "row": _row,
}


def _iter_keys() -> Iterator[tuple[str, SceneKey]]:
    for key, change in _SHARED_KEYS.items():
        yield key, change
        for topic in TOPICS.values():
            if topic.keys_follow == key:
                yield from topic.scene_keys.items()


KEYS = dict(_iter_keys())
