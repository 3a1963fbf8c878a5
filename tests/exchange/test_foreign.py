"""A sound file of a format that cannot be opened is named, and not called damaged."""

import pickle
from io import BytesIO

import numpy as np
import pytest

from explorer.errors import InputError
from explorer.exchange.reading import open_document
from tests.fuzz.mutations import zipped

h5py = pytest.importorskip("h5py")


def written(save):
    save(data := BytesIO())
    return data.getvalue()


def weights_alone(data):
    with h5py.File(data, "w") as file:
        file["layers/dense/vars/0"] = np.ones((2, 2))


FILES = [
    ("net.nnet", b"// a comment\n2,1,1,2,\n", "NNet"),
    ("net.npz", written(lambda data: np.savez(data, w=np.ones(2))), "NumPy"),
    ("net.onnx", written(lambda data: np.save(data, np.ones(2))), "NumPy"),
    ("net.bin", (8).to_bytes(8, "little") + b'{"a":{}}', "safetensors"),
    ("net.lite", b"\x1c\0\0\0TFL3", "TensorFlow Lite"),
    ("net.gguf", b"GGUF\3\0\0\0", "GGUF"),
    ("saved_model.pb", b"\x08\x01", "SavedModel"),
    ("net.weights.h5", written(weights_alone), "weights without the layers"),
    ("net.sav", pickle.dumps([1.0]), "pickle"),
    ("net.keras", zipped({"archive/data.pkl": pickle.dumps([1.0])}), "pickle"),
    ("net.mat", b"MATLAB 5.0 MAT-file", "exportONNXNetwork"),
    ("model.json", b'{"format": "layers-model", "modelTopology": {}}', "TensorFlow.js"),
    ("net.onnx", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
]


@pytest.mark.parametrize(("name", "data", "format"), FILES, ids=[f"{name} {what}" for name, _, what in FILES])
def test_a_file_is_named(tmp_path, name, data, format):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=format) as caught:
        open_document(tmp_path / name)
    assert "damaged" not in str(caught.value)


def test_a_folder_is_named(tmp_path):
    (tmp_path / "saved_model.pb").write_bytes(b"\x08\x01")
    with pytest.raises(InputError, match="SavedModel"):
        open_document(tmp_path)
