"""The `compare` command."""

import argparse
import json
import sys
from contextlib import redirect_stdout

from explorer import api
from explorer.cli import progress
from explorer.cli.options import add_parameters, add_target, parameters, target
from explorer.document.shape_comparison import MOST_SHAPES, ComparisonSettings, ShapeComparison
from explorer.topics.depth.shape_figures import describe_settings, table_cells
from explorer.topics.depth.shape_results import compare_on

HEADINGS = "shape", "parameters", "seeds", "regions", "range", "RMS error", "range"


def add_compare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("shapes", nargs="+", metavar="SHAPE", help=f"2 to {MOST_SHAPES} shapes, such as 1-32-1 1-6-6-1")
    add_target(parser)
    add_parameters(parser, ComparisonSettings())
    add("--json", action="store_true", help="print JSON, with the numbers of every seed")
    add("-o", "--output", metavar="FILE", help="an .nnx file for the comparison, with its best network open")
    parser.set_defaults(run=_compare)


def _say_leader(comparison: ShapeComparison) -> None:
    trials = [
        (t.error, each.title) for each in comparison.entrants for t in each.trials if t.error is not None
    ]
    if trials:
        progress.say("Training. The least RMS error so far is {:.3g}, by {}".format(*min(trials)))


def _compare(options: argparse.Namespace) -> None:
    rules = parameters(options, ComparisonSettings)
    with redirect_stdout(sys.stderr if options.json else sys.stdout):  # A table's notes are no JSON.
        goal, domain = target(options)
    compared = progress.run("Training", compare_on(goal, domain, options.shapes, rules, _say_leader))
    if options.output:
        api.save(compared.document, options.output)
    if options.json:
        rows = [{key: value for key, value in vars(row).items() if key != "network"} for row in compared]
        print(json.dumps(rows, indent=2))
        return
    contest = compared.document.scene.training.contest
    assert contest
    table = [HEADINGS, *((each.title, *table_cells(each, rules.seeds)) for each in contest.entrants)]
    columns = [column for column in zip(*table, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    for name, *cells in zip(*columns, strict=True):
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")
    print(describe_settings(contest))
