"""Random expressions, printed by SymPy for other programs, give SymPy's values or a refusal.

`python -m tests.targets.test_sympy 5000` tries a larger sample.
"""

import random
import sys
from collections import Counter

import pytest
import sympy as sp
from sympy.printing.numpy import NumPyPrinter

from explorer.errors import InputError
from explorer.targets.formula import Formula

x, y, k = sp.symbols("x y k")
PRINTERS = {
    "latex": sp.latex,
    "numpy": lambda expression: NumPyPrinter().doprint(expression),
    "octave": sp.octave_code,
    "mathematica": sp.mathematica_code,
}
LEAVES = [*[x, y] * 4, sp.pi, sp.E, *map(sp.S, ("2", "3", "-1", "12", "1/2", "-2/3", "0.25", "1.5e-7"))]
NAMES = (
    "sin cos tan sec csc cot asin acos atan acot sinh cosh tanh sech coth asinh acosh atanh sinc exp log "
    "sqrt cbrt Abs sign floor ceiling erf erfc gamma factorial"
)
SHAPES = [
    *(lambda a, b, c, name=name: getattr(sp, name)(a) for name in NAMES.split()),
    *[lambda a, b, c: a + b, lambda a, b, c: a - b, lambda a, b, c: a * b, lambda a, b, c: a / b] * 8,
    *(lambda a, b, c, f=f: f(a, b) for f in (sp.Pow, sp.Pow, sp.Min, sp.Max, sp.Mod, sp.atan2, sp.log)),
    *(lambda a, b, c, p=p: a ** sp.S(p) for p in ("2", "2", "3", "-2", "3/2", "1/5")),
    lambda a, b, c: sp.Piecewise((a, x < c), (b, True)),
    lambda a, b, c: sp.Piecewise((a, (x > 0) & (y <= 1)), (b, (x < -1) | (y > 1)), (c, True)),
    lambda a, b, c: sp.Sum(sp.sin(k * a) / k + b, (k, 1, 3)),
    lambda a, b, c: sp.Sum((-1) ** k * a**k / sp.factorial(k), (k, 0, 4)),
    lambda a, b, c: sp.Product(a + k, (k, 1, 3)),
]


def draw(rng, depth):
    if not depth:
        return rng.choice(LEAVES)
    return rng.choice(SHAPES)(draw(rng, depth - 1), *(draw(rng, rng.randrange(depth)) for _ in "bc"))


def evaluated(node, known, digits):
    """Part by part, since each must be real and of a modest size."""
    if isinstance(node, sp.Sum | sp.Product):
        (index, first, last), *others = node.limits[::-1]
        term = node.func(node.function, *others[::-1]) if others else node.function
        terms = [evaluated(term, known | {index: sp.S(n)}, digits) for n in range(first, last + 1)]
        value = (sp.Add if isinstance(node, sp.Sum) else sp.Mul)(*terms)
    elif isinstance(node, sp.Piecewise):
        # Octave's form of it multiplies each case by its condition, so all of them must have values.
        cases = [(evaluated(case, known, digits), test.subs(known)) for case, test in node.args]
        value = next(case for case, holds in cases if holds)
    else:
        value = (
            node.func(*(evaluated(a, known, digits) for a in node.args)) if node.args else node.subs(known)
        )
    value = value if value.is_Integer else value.evalf(digits)
    if not value.is_Number or not value.is_finite or abs(value) > 1e4:
        raise ArithmeticError
    return value


def value(expression, point):
    """None if rounding could change it."""
    fine, coarse = (
        float(evaluated(expression, {x: sp.Float(point[0], n), y: sp.Float(point[1], n)}, n))
        for n in (30, 11)
    )
    return fine if coarse == pytest.approx(fine, rel=1e-7, abs=1e-12) else None


def sample(count):
    """Expressions, each with points and its values there."""
    seed = 0
    while count:
        rng = random.Random(seed := seed + 1)
        points = [(rng.uniform(-2, 2), rng.uniform(-2, 2)), (rng.uniform(0.1, 1), rng.uniform(1, 2))]
        try:
            expression = draw(rng, rng.randint(1, 4))
            if not expression.free_symbols or expression.has(sp.zoo, sp.I, sp.re, sp.im, sp.arg):
                continue
            known = {point: v for point in points if (v := value(expression, point)) is not None}
        except (ArithmeticError, TypeError, ValueError, RecursionError):
            continue  # SymPy itself finds no real value.
        if known:
            count -= 1
            yield expression, known


def compare(count):
    """How many each printer wrote, and the texts that were refused and misread."""
    printed, refused, misread = Counter(), [], []
    for expression, known in sample(count):
        for name, printer in PRINTERS.items():
            try:
                text = printer(expression)
            except (NotImplementedError, TypeError, ValueError):
                continue
            printed[name] += 1
            try:
                values = Formula(text)(list(known))[:, 0]
            except InputError as error:
                refused.append((name, text, str(error)))
                continue
            if values != pytest.approx(list(known.values()), rel=1e-7, abs=1e-9):
                misread.append((name, text, known, values))
    return printed, refused, misread


def test_what_sympy_prints_has_sympys_values():
    printed, refused, misread = compare(150)
    assert not misread
    for name in PRINTERS:
        assert printed[name] > 120
        assert sum(printer == name for printer, *_ in refused) <= 0.05 * printed[name], refused


if __name__ == "__main__":
    printed, refused, misread = compare(int(sys.argv[1]))
    print(*refused, "Misread:", *misread, sep="\n")
    print("Printed:", dict(printed), "Refused:", dict(Counter(name for name, *_ in refused)))
