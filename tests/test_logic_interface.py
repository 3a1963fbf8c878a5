import json

import numpy as np
import pytest

import explorer
from explorer.cli import main
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.targets.data import Data


@pytest.mark.parametrize(
    "xor", [[0, 1, 1, 0], "0110", "0, 1, 1, 0", np.eye(2).ravel() == 0, [[0.0], [1], [1], [0]]]
)
def test_outputs_in_any_form(xor):
    assert explorer.boolean(xor)([(0, 0), (0, 1), (1, 0), (1, 1)]).ravel().tolist() == [0, 1, 1, 0]
    assert explorer.boolean(xor, compact=True).hidden_units == 2
    assert explorer.separate(xor).witness.false == {0: 1, 3: 1}


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        ([0, 1, 1], "power of two"),
        ([], "power of two"),
        ([0] * 8192, "13 inputs"),
        ([0, 2], "0 or 1"),
        (None, "list"),
    ],
)
def test_bad_outputs(outputs, cause):
    for call in explorer.boolean, explorer.separate:
        with pytest.raises(explorer.InputError, match=cause):
            call(outputs)


@pytest.mark.parametrize(
    ("words", "units"),
    [
        ("--table 0110", 4),
        ("--preset parity --inputs 5 --compact --signed", 5),
        ("--expression a&~b --compact", 0),
    ],
)
def test_build_and_report(words, units, tmp_path, capsys):
    path = str(tmp_path / "table.nnx")
    assert main(["build", "boolean", *words.split(), "-o", path]) == main(["report", path, "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["hidden_units"], facts["rows_wrong"], facts["max_error"]) == (units, 0, 0)


def test_wrong_rows_of_data_are_reported_and_exported(tmp_path, capsys):
    data = Data(np.array([[0.0, 1], [2, 3]]), np.ones((2, 1)), ("u", "v"), ("no", "yes"))
    document = Document(Scene(data, data.domain, Model(network=explorer.separate("0011").network)))
    explorer.save(document, tmp_path / "data.nnx")
    main(["report", str(tmp_path / "data.nnx")])
    assert "rows wrong    1\n" in capsys.readouterr().out
    explorer.export_figure(document, tmp_path / "data.csv")
    assert (tmp_path / "data.csv").read_text().split() == [
        "u,v,target,network,residual,wrong",
        "0.0,1.0,1.0,0.0,-1.0,1.0",
        "2.0,3.0,1.0,1.0,0.0,0.0",
    ]
