from itertools import product

import pytest

from explorer import InputError
from explorer.targets.expressions import parse_boolean, preset


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("a xor (b and not c)", lambda a, b, c: a != (b and not c)),
        ("a & ~b", lambda a, b: a and not b),
        ("¬a∧b∨c⊕a", lambda a, b, c: (not a and b) or c != a),
        ("A NAND B nor C", lambda a, b, c: a and b and not c),
        ("p -> q => r", lambda p, q, r: not p or not q or r),
        ("p <-> q || !r", lambda p, q, r: p == (q or not r)),
        ("x10 && !x₂", lambda x2, x10: x10 and not x2),
        ("a*b' + 0 + [c != true]", lambda a, b, c: (a and not b) or not c),
        ("maj(a, b, c) xor nor(a, b)", lambda a, b, c: (a + b + c > 1) != (a + b == 0)),
        ("n or o and x xnor n", lambda n, o, x: n or (o and x) == n),
        ("~" * 5001 + "a", lambda a: not a),
    ],
    ids=range(11),
)
def test_expressions_agree_with_python(text, rule):
    rows = product([False, True], repeat=rule.__code__.co_argcount)
    assert parse_boolean(text).column == "".join(str(int(rule(*row))) for row in rows)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a and banana", "Unknown name “banana”"),
        ("a or 2", "Unknown name “2”"),
        ("|".join(f"x{k}" for k in range(13)), "13 inputs, and the limit is 12"),
        ("(" * 999 + "a" + ")" * 999, "nested"),
        ("a|" * 10**5, "limit is 10,000"),
        ("(a or b", "not closed"),
        ("a and", "ends too soon"),
        ("a b", "“b” at character 3"),
        ("a $ b", "at character 3"),
        (" ", "Type an expression"),
    ],
    ids=range(10),
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_boolean(text)


def test_presets():
    columns = [preset(name, 3).column for name in ("and", "OR", "nand", "majority", "parity")]
    assert columns == ["00000001", "01111111", "11111110", "00010111", "01101001"]
    with pytest.raises(InputError, match="not 99"):
        preset("and", 99)
