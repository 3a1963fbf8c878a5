"""The `report` command."""

import argparse
import json
from dataclasses import replace
from math import inf

import numpy as np

from explorer import api
from explorer.analysis.proof import MOST_INPUTS, Proof, prove
from explorer.analysis.regions import bound, piecewise_linear, regions
from explorer.analysis.tally import Error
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
    scene = api.load(options.file).scene
    network, error_search = scene.network, ErrorSearch(scene.plotted)
    with np.errstate(all="ignore"):
        finish(error_search.finish())
    error, wrong = error_search.final, error_search.score.wrong if error_search.score else None
    proof = _proof(scene.plotted, error) if error else None
    if error and proof and proof.seen > error.worst:
        error = replace(error, worst=proof.seen, at=proof.at)
    proven = proof and proof.bound < inf
    facts = {
        "target": scene.target and scene.target.text,
        "read_as": scene.target.reading if isinstance(scene.target, Formula) else None,
        "domain": scene.domain,
        "inputs": network.inputs,
        "outputs": network.outputs,
        "towers": scene.model.recipe.tower_count(network) if scene.model.recipe else None,
        "hidden_units": network.hidden_units,
        "parameters": network.parameter_count,
        **_region_facts(scene),
        "rows": scene.samples and len(scene.samples.points),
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
        "note": scene.mismatch or error_search.fault or None,
    }
    if options.json:
        print(json.dumps(facts, indent=2))
        return
    writers = [notation_of(scene.target, k).write for k in range(len(scene.domain))]
    sides = zip(writers, scene.domain, strict=True)
    facts["domain"] = tuple(tuple(write(end) or end for end in side) for write, side in sides)
    if error:
        facts["max_error_at"] = tuple(write(x) or x for write, x in zip(writers, error.at, strict=False))
    for name, value in facts.items():
        if value is not None and not name.endswith("_uncertainty"):
            text = upwards(proof.bound) if proof and name == "bound" else _plain(value)
            if name.endswith("_error") and (doubt := facts.get(name.replace("_error", "_uncertainty"))):
                text += f" ± {doubt:.2g}"
            print(f"{name.replace('_', ' '):<14}{text}")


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
            found = regions(scene.network, scene.domain)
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
