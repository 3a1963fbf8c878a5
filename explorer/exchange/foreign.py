"""Naming the files of other programs that cannot be opened, and saying what to do instead."""

from contextlib import suppress
from zipfile import BadZipFile, ZipFile

from explorer.exchange.paths import AnyPath

_TORCH = 'In PyTorch, export ONNX instead: torch.onnx.export(model.eval(), (example,), "net.onnx").'
_ONNX = "Export the model as ONNX from the program that made it."
_WEIGHTS = "which holds weights without the layers that they belong to. "
_KERAS = 'From Keras, save the model with model.save("net.keras"); otherwise convert it with tf2onnx.'
PICKLE = (
    "a pickle, which can run any code when it is loaded, so it is never opened. "
    f"{_TORCH} For scikit-learn, use skl2onnx.to_onnx(model, X[:1])."
)
_NUMPY = f"a file of NumPy arrays, {_WEIGHTS}Pass them to explorer.Network.from_layers in Python."
_SAFETENSORS = f"a safetensors file, {_WEIGHTS}{_TORCH}"
_TFLITE = f"a TensorFlow Lite model. {_KERAS}"
_SAVED_MODEL = f"a TensorFlow SavedModel or graph. {_KERAS}"
_GGUF = "a GGUF file, the format of large language models. Only networks of dense layers can be opened."
_MATLAB = 'a MATLAB file. In MATLAB, export ONNX instead: exportONNXNetwork(net, "net.onnx").'
_ORT = "in ONNX Runtime's own format. Open the .onnx file that it was made from."

PICKLES = (".pt", ".pth", ".ckpt", ".pkl", ".pickle", ".joblib")
_BY_SUFFIX = {
    ".safetensors": _SAFETENSORS,
    ".tflite": _TFLITE,
    ".gguf": _GGUF,
    ".mat": _MATLAB,
    ".ort": _ORT,
    ".nnet": "in the NNet format of network verifiers. Convert it to ONNX with NNet's nnet2onnx.",
    ".pmml": f"a PMML model. {_ONNX}",
    ".caffemodel": f"a Caffe model. {_ONNX}",
    ".pdparams": f"a PaddlePaddle file, {_WEIGHTS}{_ONNX}",
    ".msgpack": f"a MessagePack file, such as Flax writes, {_WEIGHTS}{_ONNX}",
    **dict.fromkeys((".npz", ".npy"), _NUMPY),
    **dict.fromkeys((".pb", ".pbtxt"), _SAVED_MODEL),
    **dict.fromkeys((".index", ".data-00000-of-00001"), f"a TensorFlow checkpoint, {_WEIGHTS}{_KERAS}"),
    **dict.fromkeys((".mlmodel", ".mlpackage"), f"a Core ML model. {_ONNX}"),
    **dict.fromkeys((".rds", ".rdata"), f"a file of R objects. {_ONNX}"),
}
_BY_BYTES = [
    *((0, b"\x80" + bytes([protocol]), PICKLE) for protocol in range(2, 6)),
    (0, b"\x93NUMPY", _NUMPY),
    (0, b"GGUF", _GGUF),
    (0, b"MATLAB", _MATLAB),
    (
        0,
        b"FANN_F",
        "a network of the FANN library. Pass its weights to explorer.Network.from_layers in Python.",
    ),
    (0, b"version https://git-lfs", "only a Git LFS pointer to a model. Fetch the model with git lfs pull."),
    (4, b"TFL3", _TFLITE),
    (4, b"ORTM", _ORT),
    (4, b'\0\0\0\0{"', _SAFETENSORS),
]
"""An offset, and what stands there."""
_IN_TEXT = {
    b"<PMML": _BY_SUFFIX[".pmml"],
    b'"modelTopology"': f"a TensorFlow.js model. {_KERAS}",
    b'"weightsManifest"': f"a TensorFlow.js model. {_KERAS}",
    b'{"class_name"': f"Keras's description of a model, without its weights. {_KERAS}",
    b'{"module": "keras': f"Keras's description of a model, without its weights. {_KERAS}",
}
_BY_MEMBER = {
    (".pkl", ".pth"): PICKLE,
    (".npy",): _NUMPY,
    ("saved_model.pb",): _SAVED_MODEL,
    (
        ".onnx",
        ".keras",
        ".h5",
    ): "an archive or a folder that holds a model's files. Open the model's own file.",
}


def foreign_format(path: AnyPath) -> str:
    """What a file or folder of another program is, and advice. Empty if its kind is not known."""
    with suppress(OSError, BadZipFile, ValueError, NotImplementedError):
        names = [each.name for each in path.iterdir()] if path.is_dir() else []
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(4096)
            for offset, mark, what in _BY_BYTES:
                if head.startswith(mark, offset):
                    return what
            if head.startswith(b"\x89HDF") and path.suffix.lower() not in (".keras", ".h5", ".hdf5"):
                return "an HDF5 file. If it is a Keras model, end its name with .h5."
            if head.startswith(b"PK"):
                with path.open("rb") as file, ZipFile(file) as archive:
                    names = archive.namelist()
                if {"document.json", "config.json"} & set(names):
                    return ""
            elif head.startswith((b"{", b"<")):
                return next((what for mark, what in _IN_TEXT.items() if mark in head), "")
        for ends, what in _BY_MEMBER.items():
            if any(name.endswith(ends) for name in names):
                return what
    return _BY_SUFFIX.get(path.suffix.lower(), "") if path.exists() else ""
