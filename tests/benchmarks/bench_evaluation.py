"""Towers against PyTorch on both cores: float32, in chunks, with the first layer once per axis."""

import subprocess
import sys
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from explorer.constructions.towers import Towers
from explorer.network.network import Network
from tests.benchmarks.timing import Row, best_times, best_times_apart
from tests.network.samples import edited, free_towers, grid, layers_of, split_off

LINE, SIDE = np.linspace(0, 1, 4096), np.linspace(0, 1, 256)
SLIDER = [1, 2, 3, 5, 10, 100, 1000]
CHANGES = [lambda w: 0, lambda w: -w, lambda w: w / 100, lambda w: 100 * w + 1]


class Wave:
    def on_grid(self, *axes):
        return np.prod([np.sin(9 * axis) + axis for axis in np.meshgrid(*axes, indexing="ij")], 0)[..., None]


def towers(form, count, steepness, gain=50):
    if form == "free":
        return free_towers(np.random.default_rng(0), count, 2, steepness, gain)
    if form == "1-D":
        return layers_of(Towers(count, steepness).build(Wave(), ((0, 1),)))
    return layers_of(Towers(round(count**0.5), steepness, form).build(Wave(), ((0, 1), (0, 1))))


def ours(layers):
    axes = [LINE] if layers[0][0].shape[0] == 1 else [SIDE, SIDE]
    return Network.from_layers(layers).on_grid(*axes)


def peer(layers):
    """A function that evaluates the layers. Its tensors are made beforehand, and its chunk size is tuned.

    Two threads take half of the work each. PyTorch's own two often share one core, which halves its speed.
    """
    import torch

    torch.set_num_threads(1)
    pool = ThreadPoolExecutor(2)
    tensor = partial(torch.tensor, dtype=torch.float32)
    heights = tensor(layers[-1][0][:, 0])

    def layer_by_layer(chunk):
        return torch.cat([*pool.map(partial(at_points, chunk), points.chunk(2))]) + layers[-1][1][0]

    def at_points(chunk, points):
        parts = []
        for values in points.split(max(1, chunk // len(heights))):
            for w, b, name in hidden:
                values = getattr(torch.addmm(b, values, w), name + "_")()
            parts.append(values @ heights)
        return torch.cat(parts)

    def per_axis(chunk, most=None):
        starts = range(0, len(heights[:most]), width := chunk // (256 * 8))
        return sum(pool.map(partial(sum_of_towers, width), (starts[::2], starts[1::2])))

    def sum_of_towers(width, starts):
        total = torch.zeros(256, 256)
        for start in starts:
            units = slice(start, start + width)
            u, v = (
                (torch.sigmoid(side * w[units] + b[units]) * a[units]).sum(2) for a, w, b in profiles
            )  # fmt: skip
            u += bias[units]
            z = torch.empty(8, 256, u.shape[1])
            for row in range(0, 256, 8):
                torch.add(u[row : row + 8, None], v, out=z)
                total[row : row + 8].view(-1).addmv_(z.sigmoid_().view(8 * 256, -1), heights[units])
        return total

    if sparse.issparse(layers[1][0]):
        (first, offsets, _), (second, bias, _), _ = layers
        side, bias, profiles = tensor(SIDE)[:, None, None], tensor(bias), []
        for slopes in first.toarray():
            links = sparse.csc_array(second * (slopes != 0)[:, None])
            links.eliminate_zeros()
            parts = links.data, slopes[links.indices], offsets[links.indices]
            profiles.append([tensor(part).view(len(bias), -1) for part in parts])
        evaluate, trial = per_axis, partial(per_axis, most=1024)
    else:
        points = tensor(grid(LINE) if layers[0][0].shape[0] == 1 else grid(SIDE, SIDE))
        hidden = [(tensor(w), tensor(b), name) for w, b, name in layers[:-1]]
        evaluate = trial = layer_by_layer
    chunks = [1 << 17, 1 << 18, 1 << 19, 1 << 21]
    times = best_times(*(partial(trial, chunk) for chunk in chunks), seconds=1, rounds=2)
    return partial(evaluate, chunks[np.argmin(times)])


def against_peer(job, layers, goal):
    theirs, results = peer(layers), deque(maxlen=1)
    times = best_times_apart(partial(ours, layers), lambda: results.append(theirs()))
    # Both sides must compute the same thing, as far as float32 can.
    mine = ours(layers).ravel()
    assert np.abs(mine - results[0].numpy().ravel()).max() <= 0.02 * np.ptp(mine) + 1e-30, job
    return Row(job, *(f"{each * 1e3:,.1f} ms" for each in times), times[1] / times[0], goal)


def slider(form):
    """The worst place on the slider. The peer does the same work at each, so it gets its best time."""
    sides = [partial(ours, towers(form, 10_000, steepness)) for steepness in SLIDER]
    *times, theirs = best_times(*sides, peer(towers(form, 10_000, 20)), seconds=0, rounds=2)
    job = f"10,000 {form} towers, slowest steepness from 1 to 1,000 ({SLIDER[np.argmax(times)]})"
    return Row(job, f"{max(times) * 1e3:,.1f} ms", f"{theirs * 1e3:,.1f} ms", theirs / max(times), 1)


def edits(layers):
    for layer in range(len(layers)):
        for part, name in enumerate(["weight", "bias"]):
            for change in CHANGES:
                network = Network.from_layers(edited(layers, layer, part, 0.3, change))
                yield f"a {name} of layer {layer + 1}", network
        for activation in ["relu", "tanh", "step"] if layer < len(layers) - 1 else []:
            network = split_off(Network.from_layers(layers), layer + 1, 0.3, activation)
            yield f"a {activation} unit in layer {layer + 1}", network


def afresh(network, *axes):
    """With new links, for which no plan is remembered."""
    groups = (replace(group, links=tuple(map(replace, group.links))) for group in network.groups)
    return Network(groups).on_grid(*axes)


def worst_edit(job, layers):
    names, networks = zip(("nothing", Network.from_layers(layers)), *edits(layers), strict=True)
    axes = [LINE] if networks[0].inputs == 1 else [SIDE, SIDE]
    times = best_times(*(partial(afresh, network, *axes) for network in networks), seconds=1)
    job = f"{job}, slowest single edit ({names[np.argmax(times)]}) against none"
    return Row(job, f"{max(times) * 1e3:,.1f} ms", f"{times[0] * 1e3:,.1f} ms", times[0] / max(times), 0.5)


def memory():
    """The peak of a whole process. Linux's own count is used, as getrusage inherits the parent's."""
    script = (
        "from tests.benchmarks.bench_evaluation import ours, towers\n"
        "for form in '1-D', 'sealed', 'free':\n"
        "    for steepness in 3, 20: ours(towers(form, 100_000, steepness))\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", script])) * 1024 / 1e6
    return Row("Peak memory, 100,000 towers of each form", f"{peak:.0f} MB", "limit 600 MB", 600 / peak, 1)


def run():
    threadpool_limits(1, "blas")  # for NumPy alone, as PyTorch is not loaded yet
    best_times(peer(towers("1-D", 10_000, 20)))  # PyTorch's threads take a few seconds to settle
    yield against_peer("10,000 1-D towers, 4,096 points", towers("1-D", 10_000, 20), 50)
    for form, sharp, many, soft in ("sealed", 30, 100, 3), ("free", 80, 160, 6):
        yield against_peer(f"10,000 sharp {form} towers, 256²", towers(form, 10_000, 20), sharp)
        yield against_peer(f"100,000 sharp {form} towers, 256²", towers(form, 100_000, 20), many)
        yield against_peer(f"10,000 soft {form} towers, 256²", towers(form, 10_000, 3, 10), soft)
    for form in "1-D", "sealed", "textbook", "free":
        yield slider(form)
    for form, steepness in ("1-D", 20), ("sealed", 20), ("sealed", 3), ("free", 20):
        yield worst_edit(f"10,000 {form} towers of steepness {steepness}", towers(form, 10_000, steepness))
    yield memory()
