"""The .nnx file: a zip archive of `document.json` and the raw arrays that it names."""

import os
import zlib
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeVar
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import astuple, replace
from scipy import sparse

from explorer.arrays import Floats
from explorer.atomic import atomic_write
from explorer.document import steps
from explorer.document.assignment import problems
from explorer.document.document import Document, Problem, Step, for_students
from explorer.document.exercise import Exercise
from explorer.document.id_runs import among
from explorer.document.migration import migrate
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.network.activations import Activation
from explorer.network.curves import ActivationCurve
from explorer.network.edits import set_frozen
from explorer.network.graph import ends
from explorer.network.groups import Group, Link, Role
from explorer.network.network import Network
from explorer.targets.data import Data

VERSION = 3
"""Format 3 adds assignments and points, which a reader of format 2 would drop without a word."""
MOST_BYTES = 2**30
"""The limit on a file's unpacked size. A million textbook towers take up to 290 MB."""
_INDEX = "document.json"
Owner = TypeVar("Owner", Scene, Exercise)


class _SavedLink(Struct, omit_defaults=True):
    source: int
    weights: str
    rows: str = ""
    starts: str = ""


class _SavedCurve(Struct, frozen=True, omit_defaults=True):
    knots: str
    values: str
    slopes: str = ""


class _SavedActivation(Struct, omit_defaults=True):
    name: str
    slope: float = Activation.slope
    curve: _SavedCurve | None = None


class _SavedGroup(Struct, omit_defaults=True):
    id: int
    role: Role
    activation: _SavedActivation
    neurons: str
    bias: str
    links: list[_SavedLink]
    frozen: str = ""


class _Array(Struct):
    values: str
    shape: tuple[int, int]


class _Header(Struct):
    version: int


class _Contents(_Header):
    document: Document


def write(document: Document, path: str | os.PathLike[str]) -> None:
    with atomic_write(path) as file:
        write_to(document, file)


def write_to(document: Document, file: BinaryIO) -> None:
    steps.check(document)  # Never write what could not be opened again.
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:

        def put(array: Any, dtype: str) -> str:
            name = f"arrays/{len(archive.filelist)}"
            archive.writestr(name, array.astype(dtype, copy=False).tobytes())
            return name

        def link(source: int, w: Any) -> _SavedLink:
            if isinstance(w, np.ndarray):
                return _SavedLink(source, put(w, "<f8"))
            return _SavedLink(source, put(w.data, "<f8"), put(w.indices, "<i4"), put(w.indptr, "<i4"))

        def frozen(network: Network, group: Group) -> str:
            own = network.frozen[np.isin(ends(network.frozen)[1], group.neurons)]
            return put(own, "<i8") if len(own) else ""

        @cache
        def column(numbers: bytes) -> str:
            return put(np.frombuffer(numbers), "<f8")

        @cache
        def activation(own: Activation) -> _SavedActivation:
            # Curves often differ in their values alone, and then share their knots.
            names = [column(each.tobytes()) for each in own.curve.columns] if own.curve else None
            return _SavedActivation(own.name, own.slope, _SavedCurve(*names) if names else None)

        @cache
        def store(network: Network) -> list[_SavedGroup]:
            return [
                _SavedGroup(
                    int(g.id),
                    g.role,
                    activation(g.activation),
                    put(g.neurons, "<i8"),
                    put(g.bias, "<f8"),
                    [link(int(each.source), each.weights) for each in g.links],
                    frozen(network, g),
                )
                for g in network.groups
            ]

        tables: dict[int, _Array] = {}

        def encode(value: Network | Floats | np.generic) -> object:
            if isinstance(value, np.generic):
                return value.item()
            if isinstance(value, Network):
                return store(value)
            if id(value) not in tables:
                tables[id(value)] = _Array(put(value, "<f8"), (value.shape[0], value.shape[1]))
            return tables[id(value)]

        text = msgspec.json.encode(_Contents(VERSION, document), enc_hook=encode)
        archive.writestr(_INDEX, msgspec.json.format(text))
        if sum(each.file_size for each in archive.filelist) > MOST_BYTES:
            raise InputError(
                f"Not saved: the document is over the limit of {MOST_BYTES >> 20:,} MB, and would not open "
                "again. Delete some of its steps."
            )


def read(path: str | os.PathLike[str]) -> Document:
    return read_from(path, Path(path).name)


def read_from(source: str | os.PathLike[str] | BinaryIO, name: str) -> Document:
    """Reads a file, which messages call by this name."""
    try:
        with ZipFile(source) as archive:
            document = _read_document(archive, name)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot open {source}: {error.strerror or error}.") from error
    # RuntimeError is how zipfile refuses a password, and covers recursion and unknown compression too.
    except (
        BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        ValueError,
        RuntimeError,
        msgspec.MsgspecError,
    ) as error:
        cause = error.args[0] if error.args else "it ends too soon"
        raise InputError(f"{name} is damaged, or is not an nn-explorer document: {cause}.") from error
    try:
        steps.check(document)
        _check_blocks(document)
    except InputError as error:
        raise InputError(f"{name} cannot be used. {error}") from error
    return document


def _check_blocks(document: Document) -> None:
    starts = problems(for_students(document)) if document.exercise else ()
    others = (one.scene for one in (*document.earlier, *document.later, *starts))
    for scene in (document.scene, *steps.scenes(document.steps + document.aside), *others):
        blocks = (part for part in scene.model.parts if part.block)
        if any(len(among(part.neurons, scene.network.neurons)) != part.size for part in blocks):
            raise InputError("A block lists a neuron that the network does not have.")


def _read_document(archive: ZipFile, name: str) -> Document:
    bytes_left = MOST_BYTES

    def member(entry: str) -> bytes:
        nonlocal bytes_left
        bytes_left -= archive.getinfo(entry).file_size
        if bytes_left < 0:
            raise InputError(f"{name} unpacks to more than the limit of {MOST_BYTES >> 20:,} MB.")
        return archive.read(entry)

    def array(entry: str, dtype: str) -> Any:
        return np.frombuffer(member(entry), dtype)

    def link(stored: _SavedLink, shape: tuple[int, int]) -> Link:
        values = array(stored.weights, "<f8")
        if not stored.starts:
            return Link(stored.source, values.reshape(shape))
        starts = array(stored.starts, "<i4")
        if (starts[1:] < starts[:-1]).any():  # SciPy can miss that, and then reads outside its arrays.
            raise ValueError("a sparse matrix's columns are out of order")
        weights = sparse.csc_array((values, array(stored.rows, "<i4"), starts), shape, copy=True)
        weights.check_format()
        weights.sum_duplicates()
        return Link(stored.source, weights)

    @cache
    def curve(stored: _SavedCurve) -> ActivationCurve:
        slopes = array(stored.slopes, "<f8") if stored.slopes else None
        columns = array(stored.knots, "<f8"), array(stored.values, "<f8"), slopes
        try:
            return ActivationCurve(*columns)
        except InputError as error:
            raise InputError(f"{name} is damaged. {error}") from error

    def activation(stored: _SavedActivation) -> Activation:
        return Activation(stored.name, stored.slope, curve(stored.curve) if stored.curve else None)

    @cache
    def network(text: bytes) -> Network:
        groups: dict[int, Group] = {}
        frozen = []
        for g in msgspec.json.decode(text, type=list[_SavedGroup]):
            neurons = array(g.neurons, "<i8")
            if g.id in groups or (g.role == "input") == bool(groups) or (np.diff(neurons) <= 0).any():
                raise ValueError(f"group {g.id} is out of order")
            if any(each.source not in groups for each in g.links):
                raise ValueError(f"group {g.id} is fed by one that does not come before it")
            links = tuple(link(each, (groups[each.source].size, len(neurons))) for each in g.links)
            groups[g.id] = Group(g.id, neurons, array(g.bias, "<f8"), activation(g.activation), links, g.role)
            if g.frozen:
                frozen.append(array(g.frozen, "<i8"))
        ids = np.sort(np.concatenate([group.neurons for group in groups.values()]))
        if not np.diff(ids).all() or (ids >> 30).any():
            raise ValueError("a neuron's id is repeated or out of range")
        whole = Network(groups.values())
        return set_frozen(whole, *ends(np.concatenate(frozen))) if frozen else whole

    @cache
    def table(text: bytes) -> Floats:
        stored = msgspec.json.decode(text, type=_Array)
        return array(stored.values, "<f8").reshape(stored.shape)

    def decode(kind: type, value: object) -> Network | Floats:
        # The same network or table is stored once for many steps; its description is the key.
        return (network if kind is Network else table)(msgspec.json.encode(value))

    text = member(_INDEX)
    version = msgspec.json.decode(text, type=_Header).version
    if version > VERSION:
        raise InputError(
            f"{name} was saved by a newer nn-explorer (format {version}; this one reads up to {VERSION}). "
            "Update nn-explorer to open it."
        )
    if version < 2:
        migrate(contents := msgspec.json.decode(text))
        text = msgspec.json.encode(contents)
    return _share_data(msgspec.json.decode(text, type=_Contents, dec_hook=decode).document)


def _share_data(document: Document) -> Document:
    """Makes scenes that shared a Data when saved share it again, since Data are compared by identity."""
    seen: dict[tuple[object, ...], Data] = {}

    def share(owner: Owner) -> Owner:
        if not isinstance(data := owner.target, Data):
            return owner
        key = tuple(id(each) if isinstance(each, np.ndarray) else each for each in astuple(data))
        return replace(owner, target=seen.setdefault(key, data))

    def share_step(step: Step) -> Step:
        beside = tuple(replace(other, scene=share(other.scene)) for other in step.beside)
        return replace(step, scene=share(step.scene), work=step.work and share(step.work), beside=beside)

    def share_problem(one: Problem) -> Problem:
        return replace(one, exercise=share(one.exercise), scene=share(one.scene))

    return replace(
        document,
        earlier=tuple(map(share_problem, document.earlier)),
        later=tuple(map(share_problem, document.later)),
        scene=share(document.scene),
        steps=tuple(map(share_step, document.steps)),
        aside=tuple(map(share_step, document.aside)),
        exercise=document.exercise and share(document.exercise),
    )
