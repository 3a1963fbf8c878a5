"""The `report` command."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from explorer import api
from explorer.analysis.proof import MOST_INPUTS, Proof, prove
from explorer.analysis.regions import bound, iter_regions, piecewise_linear
from explorer.analysis.tally import Error
from explorer.cli import progress
from explorer.cli.within import upwards
from explorer.document.scene import Scene
from explorer.engine.jobs import ErrorSearch, built_proof
from explorer.errors import InputError
from explorer.targets.data import notation_of
from explorer.targets.formula import Formula
from explorer.topics.approximation.proofs import prove_within
from explorer.work import finish

QUICK = 2.0
"""The budget of a proof that may only be wanted in passing."""


def add_report(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="an .nnx document, or an .onnx, .keras or .h5 model")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run=_report)


def _report(options: argparse.Namespace) -> None:
    progress.say(f"Opening {options.file}")
    scene = api.load(options.file).scene
    groups = (find(scene) for find in (_size_facts, _error_facts, _region_facts))
    if options.json:
        print(json.dumps({name: value for facts in groups for name, value in facts.items()}, indent=2))
        return
    for facts in groups:
        for line in _lines(scene, facts):
            print(line, flush=True)


def _lines(scene: Scene, facts: dict[str, Any]) -> Iterator[str]:
    writers = [notation_of(scene.target, k).write for k in range(len(scene.domain))]
    for name, value in facts.items():
        if value is None or name.endswith("_uncertainty"):
            continue
        if name == "domain":
            value = tuple(
                tuple(write(x) or x for x in side) for write, side in zip(writers, value, strict=True)
            )
        elif name == "max_error_at":
            value = tuple(write(x) or x for write, x in zip(writers, value, strict=False))
        text = upwards(value) if name == "bound" else _plain(value)
        if name.endswith("_error") and (doubt := facts.get(name.replace("_error", "_uncertainty"))):
            text += f" ± {doubt:.2g}"
        yield f"{name.replace('_', ' '):<14}{text}"


def _size_facts(scene: Scene) -> dict[str, object]:
    network = scene.network
    return {
        "target": scene.target and scene.target.text,
        "read_as": scene.target.reading if isinstance(scene.target, Formula) else None,
        "domain": scene.domain,
        "inputs": network.inputs,
        "outputs": network.outputs,
        "towers": scene.model.recipe.tower_count(network) if scene.model.recipe else None,
        "hidden_units": network.hidden_units,
        "parameters": network.parameter_count,
        "rows": scene.samples and len(scene.samples.points),
    }


def _error_facts(scene: Scene) -> dict[str, object]:
    search = ErrorSearch(scene.plotted)
    with np.errstate(all="ignore"):
        progress.say("Measuring the error")
        for _ in search.finish():
            if search.error:
                progress.say(f"Measuring the error. The worst so far is {search.error.worst:.4g}")
    error, wrong, proof = search.final, search.score.wrong if search.score else None, None
    if error:
        progress.say(f"The worst error found is {error.worst:.4g}. Proving a bound")
        proof = _proof(scene.plotted, error)
    if error and proof and proof.seen > error.worst:
        error = replace(error, worst=proof.seen, at=proof.at)
    proven = proof and proof.bound < inf
    return {
        "rows_wrong": None if wrong is None else int(wrong.sum()),
        "max_error": error and error.worst,
        "max_error_at": error and error.at,
        "bound": proof.bound if proof and proven else None,
        "proven": proven,
        "bound_note": (proof and proof.why) or None,
        "rms_error": error and error.rms,
        "rms_uncertainty": error and error.rms_uncertainty,
        "mean_error": error and error.mean,
        "mean_uncertainty": error and error.mean_uncertainty,
        "note": scene.mismatch or search.fault or None,
    }


def _proof(scene: Scene, known: Error) -> Proof | None:
    if proof := built_proof(scene, known):
        return proof
    if not scene.function or len(scene.domain) > MOST_INPUTS:
        return None
    if (tolerance := scene.tolerance) and known.worst <= tolerance:
        return finish(prove_within(scene.network, scene.function, scene.domain, tolerance))
    return prove(scene.network, scene.function, scene.domain, known=known, budget=QUICK)


def _region_facts(scene: Scene) -> dict[str, object]:
    facts: dict[str, object] = dict.fromkeys(("regions", "pieces", "region_bound", "regions_note"))
    if not piecewise_linear(scene.network):
        # Many readers of JSON would take a larger number for infinity.
        facts["region_bound"] = most if (most := bound(scene.network)) < 1e308 else None
        try:
            found = progress.run("Counting the linear regions", iter_regions(scene.network, scene.domain))
            facts.update(regions=len(found), pieces=found.pieces)
        except InputError as error:
            facts["regions_note"] = str(error)
    return facts


def _plain(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.6g}"
        case int():
            return f"{value:,}"
        case tuple() if len(value) > 12:
            return f"({', '.join(map(_plain, value[:3]))}, and {len(value) - 3:,} more)"
        case tuple():
            return "(" + ", ".join(map(_plain, value)) + ")" if len(value) > 1 else _plain(value[0])
    return str(value)
