"""What each upright bar does: it opens an absolute value, closes one, or means “or”."""

from itertools import pairwise

from explorer.targets.tokens import Token
from explorer.targets.tree import ambiguous, located

ENDS = {"NUMBER", "CONSTANT", "LETTER", "CLOSE", "POSTFIX", "BANG"}
STARTS = {
    "NUMBER",
    "CONSTANT",
    "LETTER",
    "OPEN",
    "FUNCTION",
    "SERIES",
    "ROOT",
    "RADICAL",
    "FRACTION",
    "BINOMIAL",
}
"""The kinds of token that end a value, and those that start one."""


def settle_bars(tokens: list[Token], bars: list[int], start: int, end: int) -> None:
    """Give a kind to the bars that stand between two places, outside any inner brackets."""
    groups: list[list[int]] = []
    for k in bars:
        if groups and groups[-1] == [k - 1] and not tokens[k].gap:
            groups[-1].append(k)
        else:
            groups.append([k])
    edges = [start, *(group[0] for group in groups), end]
    tests = [any(token.tests for token in tokens[a:b]) for a, b in pairwise(edges)]
    paired = []
    for n, group in enumerate(groups):
        before, after = tokens[group[0] - 1], tokens[group[-1] + 1]
        spaced = tokens[group[0]].gap and after.gap and any(tests[: n + 1]) and any(tests[n + 1 :])
        between = tests[n] and (tests[n + 1] or (spaced and (len(group) == 2 or after.kind == "BAR")))
        if before.kind in ENDS and between and after.kind in (*STARTS, "SIGN", "NOT", "TILDE", "BANG", "BAR"):
            for k in group:
                tokens[k].kind, tokens[k].text = "OR" if k == group[0] else "SKIP", "or"
        else:
            paired += group
    if paired:
        _pair(tokens, paired)


def _pair(tokens: list[Token], bars: list[int]) -> None:
    """Of the ways to pair the bars, take the least odd. Nobody means |2|·2x − 1·|−1| by |2|2x − 1| − 1|."""
    # By depth and by whether the last bar opened: the two least odd ways there, with a bit for each bar.
    ways: dict[tuple[int, bool], list[tuple[int, int]]] = {(0, False): [(0, 0)]}
    for n, k in enumerate(bars):
        before, bar, after = tokens[k - 1 : k + 2]
        further: dict[tuple[int, bool], list[tuple[int, int]]] = {}
        for (depth, opened), best in ways.items():
            ended = before.kind in ENDS or (before.kind == "BAR" and not opened)
            moves = []
            if after.kind in (*STARTS, "SIGN", "BAR") and depth < len(bars) - n:
                moves.append((True, ended and (after.kind == "SIGN") + (bool(after.gap) and not bar.gap)))
            if ended and depth:
                lone_number = opened and before.kind == "NUMBER" and bars[n - 1] == k - 2
                moves.append(
                    (False, lone_number + (after.kind == "NUMBER") + (bool(bar.gap) and not after.gap))
                )
            for opens, oddity in moves:
                there = further.setdefault((depth + (1 if opens else -1), opens), [])
                there[:] = sorted([*there, *((cost + oddity, bits | opens << n) for cost, bits in best)])[:2]
        ways = further
    found, place = ways.get((0, False), []), tokens[bars[0]].place
    if not found:
        raise located("Nothing closes the “|”", place, "Write abs(…) for an absolute value, and or for “or”.")
    if len(found) == 2 and found[0][0] == found[1][0]:
        one, other = (_spelled(tokens, bars, bits) for _, bits in found)
        raise ambiguous("The pairing of the bars", place, one, other)
    for n, k in enumerate(bars):
        tokens[k].kind, tokens[k].text = ("OPEN", "⟨") if found[0][1] >> n & 1 else ("CLOSE", "⟩")


def _spelled(tokens: list[Token], bars: list[int], bits: int) -> str:
    signs = {k: " abs(" if bits >> n & 1 else ")" for n, k in enumerate(bars)}
    texts = [signs.get(k, token.gap[:1] + token.text) for k, token in enumerate(tokens)]
    return " ".join("".join(texts[bars[0] : bars[-1] + 1]).split())
