"""Seeded damage to text, bytes, JSON, archives and protocol buffers."""

import json
import re
from copy import deepcopy
from io import BytesIO
from math import inf, nan
from zipfile import ZipFile

import numpy as np

SCRAPS = [
    *"()[]{}|,;:.^_\\\"'$#-+*/!=<>&\t\n\r\0 0é−²π٣…\u202e\ud800",
    *("1e308", "1e-320", "9" * 40, "nan", "inf", "0/0", "1,5", "12%", "2024-02-30", "x99999", "\r\n", "{{"),
]
WHOLE = [-(2**70), -(2**31), -2, -1, 0, 1, 2, 3, 7, 1000, 2**31, 2**63, 10**400]
REAL = [-1e308, -1e100, -1.0, -0.0, 5e-324, 1e-100, 0.5, 1.0, 1e18, 1e100, 1e308]
OTHER = [None, True, -1, 0.5, "", "x", [], {}, [1], [[2, 1]]]


def text(rng, sample, donors=()):
    """Cuts, repeats and inserts words, of its own and of the donors."""
    words = re.findall(r"\\?\w+|.", sample, re.DOTALL)
    for _ in range(rng.choice([1, 1, 2, 4])):
        start = rng.randint(0, len(words))
        span = slice(start, start + rng.choice([0, 1, 1, 3]))
        spare = re.findall(r"\\?\w+|\S", rng.choice([sample, *donors])) or SCRAPS
        times = rng.choice([2, 2, 2, 30, 1100]) if len(words) < 1000 else 1
        words[span] = rng.choice([[], [rng.choice(SCRAPS)], [rng.choice(spare)], words[span] * times])
    return "".join(words)


def raw(rng, sample):
    data = bytearray(sample)
    for _ in range(rng.choice([1, 1, 3, 10])):
        start, size = rng.randint(0, len(data)), rng.choice([1, 1, 1, 4])
        data[start : start + size] = rng.choice([rng.randbytes(size), b"\xff" * size, bytes(size)])
    return bytes(data[: rng.randint(0, len(data))] if rng.random() < 0.1 else data)


def array(rng, sample):
    """Keeps the length, so that the damage gets past the check of the shape."""
    kind, choices = rng.choice([("<f8", [*REAL, nan, inf]), ("<i8", WHOLE[1:-2]), ("<i4", WHOLE[1:-3])])
    if not sample or len(sample) % np.dtype(kind).itemsize:
        return raw(rng, sample)
    numbers = np.frombuffer(sample, kind).copy()
    numbers[rng.choice([rng.randrange(len(numbers)), slice(None)])] = rng.choice(choices)
    return numbers.tobytes()


def tree(rng, sample, donors=()):
    """Changes a value or two, mostly within their type. Every field is as likely, however long its lists."""
    root = [deepcopy(sample)]
    for _ in range(rng.choice([1, 1, 2])):
        fields = _fields(root)
        field = rng.choice(list(fields))
        node, key = rng.choice(fields[field])
        alike = [n[k] for donor in donors for n, k in _fields([donor]).get(field, [])]
        if isinstance(node, dict) and rng.random() < 0.05:
            del node[key]
        else:
            node[key] = deepcopy(rng.choice(alike) if alike and rng.random() < 0.3 else _like(rng, node[key]))
    return root[0]


def _fields(node, path=(), found=None):
    found = {} if found is None else found
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        own = (*path[-2:], key if isinstance(key, str) else "[]")
        found.setdefault(own, []).append((node, key))
        if isinstance(child, dict | list):
            _fields(child, own, found)
    return found


def _like(rng, value):
    match value if rng.random() < 0.9 else None:
        case bool():
            return not value
        case int():
            return rng.choice([*WHOLE, value - 1, value + 1])
        case float():
            return rng.choice([*REAL, -value])
        case str():
            return text(rng, value)
        case list([_, *_]):
            return rng.choice([[], value[:1], value[1:], value[::-1], value * 2, [*value, value[-1]]])
        case list():
            return rng.choice([[rng.choice(WHOLE)], [0, 1], [0.5], [[0, rng.choice(WHOLE)]]])
    return rng.choice([*OTHER, [rng.choice(REAL)], [rng.choice(REAL), rng.choice(REAL)]])


def members(data):
    with ZipFile(BytesIO(data)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def zipped(contents):
    with ZipFile(data := BytesIO(), "w") as opened:
        for name, content in contents.items():
            opened.writestr(name, content)
    return data.getvalue()


def archive(rng, sample, donor):
    """Mostly a sound zip with one damaged member."""
    if rng.random() < 0.05:
        return raw(rng, sample)
    contents = members(sample)
    chief = [name for name in contents if re.search(r"\.json$|sheet\d\.xml$", name)]
    name = rng.choice(chief if rng.random() < 0.7 else list(contents))
    if name.endswith(".json"):
        contents[name] = json.dumps(tree(rng, json.loads(contents[name]), [json.loads(members(donor)[name])]))
    elif name.endswith((".xml", ".rels")):
        contents[name] = text(rng, contents[name].decode()).encode(errors="replace")
    else:
        contents[name] = (array if name.startswith("arrays/") else raw)(rng, contents[name])
    return zipped(contents)


def message(rng, sample):
    """Changes one field of a protocol buffer, in place."""
    node, field, value = rng.choice(list(_set_fields(sample)))
    many = not isinstance(value, int | float | str | bytes) and hasattr(value, "append")
    if rng.random() < 0.1 or (field.message_type and not many):
        node.ClearField(field.name)
    elif field.message_type:
        value.append(deepcopy(value[-1])) if rng.random() < 0.5 else value.pop(rng.randrange(len(value)))
    elif many:
        value[rng.randrange(len(value))] = _scalar(rng, sample, field, value[0])
    else:
        setattr(node, field.name, _scalar(rng, sample, field, value))


def _set_fields(node):
    for field, value in node.ListFields():
        yield node, field, value
        if field.message_type:
            for child in value if hasattr(value, "append") else [value]:
                yield from _set_fields(child)


def _scalar(rng, root, field, value):
    if field.enum_type:
        return rng.choice(field.enum_type.values).number
    if isinstance(value, str):
        held = [v for _, f, v in _set_fields(root) if f is field]
        return rng.choice([name for v in held for name in ([v] if isinstance(v, str) else v)] + [""])
    if isinstance(value, bytes):
        return array(rng, value)
    return rng.choice([*WHOLE[1:-3], 2**31 - 1] if isinstance(value, int) else [0, -1, 1e38, nan, inf])
