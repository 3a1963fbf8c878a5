"""No module imports itself by way of others.

The import contracts compare siblings, and so miss a circle that passes through their package's __init__.py.
"""

import tomllib
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import grimp
import pytest

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))


def check_no_circle(package, ignored=()):
    graph = grimp.build_graph(package, cache_dir=None)
    for expression in ignored:
        for pair in graph.find_matching_direct_imports(expression):
            graph.remove_import(**pair)
    TopologicalSorter({m: graph.find_modules_directly_imported_by(m) for m in graph.modules}).prepare()


def test_no_module_is_in_a_circle():
    contracts = PROJECT["tool"]["importlinter"]["contracts"]
    [contract] = (each for each in contracts if each["type"] == "acyclic_siblings")
    check_no_circle("explorer", contract.get("ignored_imports", ()))


@pytest.mark.parametrize("opening", ["if TYPE_CHECKING:", "def later():"])
def test_a_hidden_circle_through_a_package_is_found(opening, tmp_path, monkeypatch):
    (folder := tmp_path / "toy").mkdir()
    (folder / "__init__.py").write_text("from toy.child import a\n")
    (folder / "child.py").write_text(f"{opening}\n    from toy import b\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(CycleError):
        check_no_circle("toy")
