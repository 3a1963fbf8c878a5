"""The keys of a scene that say what is to be represented."""

from msgspec import Struct, convert
from msgspec.structs import asdict, replace

from explorer.constructions import lookup
from explorer.document.logic import named_preset
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.targets.domain import parse_domain
from explorer.targets.expressions import as_table, parse_boolean
from explorer.targets.formula import Formula
from explorer.targets.gallery import gallery
from explorer.targets.polygons import PolygonSet
from explorer.targets.sets import SETS
from explorer.topics.toml_tables import TomlTable, check_keys


class TruthSpec(Struct, forbid_unknown_fields=True):
    preset: str = ""
    inputs: int = 2
    table: str = ""
    expression: str = ""
    signed: bool = False


class DataSetSpec(Struct, forbid_unknown_fields=True):
    set: str
    noise: float | None = None
    seed: int | None = None
    count: int | None = None


class LookupSpec(Struct, forbid_unknown_fields=True):
    lookup: list[list[float]]


class PolygonsSpec(Struct, forbid_unknown_fields=True):
    polygons: list[list[tuple[float, float]]]


class NamedTargetSpec(Struct, forbid_unknown_fields=True):
    example: str


def with_target(scene: Scene, given: str | TomlTable) -> Scene:
    """Sets the target. Rows bring their own domain, and a formula or polygons keep the scene's."""
    if isinstance(given, str) or "polygons" in given:
        target: Formula | PolygonSet | None = None
        if not isinstance(given, str):
            target = PolygonSet.of(convert(given, PolygonsSpec).polygons)
        elif given != "none":
            target = Formula(given)
        missing = target.inputs - len(scene.domain) if target else 0
        return scene.with_target(target, scene.domain + scene.domain[-1:] * missing)
    if "example" in given:
        examples, name = {each.name: each for each in gallery()}, convert(given, NamedTargetSpec).example
        check_keys([name], examples)
        return scene.with_target(Formula(examples[name].formula), examples[name].domain)
    if "set" in given:
        options = {
            key: value for key, value in asdict(convert(given, DataSetSpec)).items() if value is not None
        }
        check_keys([name := options.pop("set")], SETS)
        data = SETS[name](**options)
        return scene.with_target(data, data.domain)
    if "lookup" in given:
        rows = convert(given, LookupSpec).lookup
        if len(set(map(len, rows))) != 1:
            raise InputError("The rows of a lookup table must be of one length.")
        return scene.with_target(lookup.table(rows), ((-0.5, len(rows) - 0.5), (-0.5, len(rows[0]) - 0.5)))
    truth = convert(given, TruthSpec)
    if sum(map(bool, (truth.preset, truth.table, truth.expression))) != 1:
        raise InputError("Give one of preset, table, expression, set, lookup, polygons and example.")
    if truth.preset:
        table = named_preset(truth.preset, truth.inputs)
    else:
        table = as_table(truth.table) if truth.table else parse_boolean(truth.expression)
    table = replace(table, signed=truth.signed)
    return scene.with_target(table, table.domain)


def with_domain(scene: Scene, text: str) -> Scene:
    return scene.with_target(scene.target, parse_domain(text))
