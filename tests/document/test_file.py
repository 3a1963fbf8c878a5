import json
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import explorer
from explorer import InputError, Network
from explorer.document import file
from explorer.document.document import Document, Step, default_document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.targets.data import Data
from explorer.targets.truth import TruthTable


def mixed():
    kept_zero = sparse.csc_array(([0.0, 1 / 3, -2.0], ([0, 1, 1], [0, 0, 2])), (2, 3))
    return Network.from_layers([(kept_zero, [0.1, 0.2, 0.3], "tanh"), ([[1e-300], [2], [3]], [4], "step")])


def rewritten(path, change):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["document.json"])
    change(index, members)
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, data in {**members, "document.json": json.dumps(index)}.items():
            archive.writestr(name, data)


def test_a_recipe_comes_back(tmp_path):
    explorer.save(default_document(), tmp_path / "a.nnx")
    assert explorer.load(tmp_path / "a.nnx") == default_document()


def test_weights_come_back_bit_for_bit(tmp_path):
    explorer.save(mixed(), tmp_path / "a.nnx")
    network = explorer.load(tmp_path / "a.nnx").network
    assert network.parameter_count == 10
    for new, old in zip(network.groups[1:], mixed().groups[1:], strict=True):
        assert new.activation == old.activation and (new.bias == old.bias).all()
        assert np.array_equal(new.links[0].values, old.links[0].values)


def test_a_newer_file_says_so(tmp_path):
    explorer.save(mixed(), path := tmp_path / "a.nnx")
    rewritten(path, lambda index, _: index.update(version=file.VERSION + 1))
    with pytest.raises(InputError, match="newer"):
        explorer.load(path)


def test_a_file_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    explorer.save(explorer.towers("x", [(0, 1)], 50_000), path := tmp_path / "a.nnx")
    monkeypatch.setattr(file, "MOST_BYTES", 2**20)
    with pytest.raises(InputError, match="limit of 1 MB"):
        explorer.load(path)


@pytest.mark.parametrize("starts", [[0, 3, 2**30, 0], [0, 2**31 - 1, -2, 3]])
def test_columns_out_of_order_are_refused_where_scipy_would_miss_them(tmp_path, starts):
    def disorder(_, members):
        (name,) = (name for name, data in members.items() if data == np.array([0, 2, 2, 3], "<i4").tobytes())
        members[name] = np.array(starts, "<i4").tobytes()

    explorer.save(mixed(), tmp_path / "a.nnx")
    rewritten(tmp_path / "a.nnx", disorder)
    with pytest.raises(InputError, match="out of order"):
        explorer.load(tmp_path / "a.nnx")


def test_a_table_with_more_inputs_than_the_domain_is_refused():
    network = explorer.boolean([0, 1, 1, 0])
    with pytest.raises(InputError, match="3 inputs, but the domain has 2"):
        _ = Scene(TruthTable("01100110"), ((0, 1), (0, 1)), Model(network=network)).network


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    explorer.save(mixed(), path := tmp_path / "a.nnx")
    before = path.read_bytes()
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match="No space"):
        explorer.save(default_document(), path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


@settings(max_examples=150)
@given(st.data())
def test_a_damaged_file_is_refused_or_works(tmp_path_factory, data):
    def damage(index, members):
        if data.draw(st.booleans()):
            members[data.draw(st.sampled_from(sorted(members)))] = data.draw(st.binary(max_size=24))
            return
        node = index
        while True:
            key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
            if not (node[key] and isinstance(node[key], dict | list) and data.draw(st.integers(0, 9))):
                break
            node = node[key]
        node[key] = data.draw(st.sampled_from([None, -1, 0, 7, 1e308, "", "x", [], {}, [1], [[2, 1]]]))

    explorer.save(mixed(), path := tmp_path_factory.mktemp("damaged") / "a.nnx", target="x y")
    rewritten(path, damage)
    try:
        scene = explorer.load(path).scene
    except InputError as error:
        assert "a.nnx" in str(error)
    else:
        assert scene.network.on_grid(*scene.window).shape[:-1] == (2,) * scene.network.inputs


def test_samples_come_back(tmp_path):
    points = np.array([[0.1, 2e9], [1 / 3, -4]])
    data = Data(points, np.array([[0.0], [1.0]]), ("=a", "b"), ("no", "yes"))
    model, domain = Model(network=mixed()), data.domain
    table = Step("XOR", Scene(TruthTable("0110", signed=True), domain, model), ("2d",))
    explorer.save(Document(Scene(data, domain, model), (table,)), tmp_path / "a.nnx")
    document = explorer.load(tmp_path / "a.nnx")
    assert (document.scene.target.points == points).all() and document.scene.names == ("=a", "b")
    assert document.steps[0].scene.target == table.scene.target
