"""Rewrites Markdown, ARFF, FANN and scikit-learn files as plain tables. Their lines keep their numbers."""

import re

from explorer.errors import InputError
from explorer.targets.tables.cells import csv_cell, is_number, quoted
from explorer.targets.tables.table import check_shape

HEAD = 200_000
"""The characters in which a dialect shows itself."""
NAME = r"""('(?:[^'\\\n]|\\.)*'|"[^"\n]*"|[^\s{]+)"""


def rewritten(text: str) -> tuple[str, str, list[str]] | None:
    """The text, its separator and notes; None if it is in none of these dialects."""
    return _arff(text) or _fann(text) or _scikit_learn(text) or _markdown(text)


def _markdown(text: str) -> tuple[str, str, list[str]] | None:
    """The first table of a page. Databases and Org mode print theirs much alike."""
    if "|" not in (head := text[:HEAD]):
        return None
    top = head.splitlines()[:1000]
    ruled = (k for k, line in enumerate(top[1:], 1) if "|" in top[k - 1] and _is_rule(line))
    start = next(ruled, 0) - 1
    if start < 0 or any(is_number(cell.strip()) for cell in top[max(start - 1, 0)].split("|") if start):
        return None
    lines, rows = text.splitlines(), [""] * start
    for line in lines[start:]:
        if "|" not in line and not _is_rule(line):
            break
        cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
        plain = (
            re.sub(r"^(\*\*?|__|`|\$)(.+)\1$", r"\2", cell.strip()).replace("\\|", "|") for cell in cells
        )
        # Further down, a row of single dashes is one of gaps.
        rule = _is_rule(line) and (len(rows) == start + 1 or "--" in line)
        rows.append("" if rule else "\t".join(map(csv_cell, plain)))
    notes = [f"Read the table in lines {start + 1:,} to {len(rows):,}."]
    around = any(map(str.strip, [*lines[:start], *lines[len(rows) :]]))
    return "\n".join(rows), "\t", notes if around else []


def _is_rule(line: str) -> bool:
    return "-" in line and not line.strip("-=|+: \t")


def _arff(text: str) -> tuple[str, str, list[str]] | None:
    if "@" not in text[:HEAD] or not re.match(r"(?i)(?:\s|%[^\r\n]*+)*+@(relation|attribute)\s", text[:HEAD]):
        return None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not (mark := re.search(r"(?im)^[ \t]*@data\b.*", text)):
        raise InputError("The ARFF file has no line with @data.")
    head, body = text[: mark.start()], text[mark.end() :]
    names = re.findall(rf"(?im)^[ \t]*@attribute[ \t]+{NAME}", head)
    if re.search(r"(?m)^[ \t]*\{", body):
        raise InputError("The ARFF file has sparse rows, in braces. Save it with every value written out.")
    body = re.sub(r"(?m)^[ \t]*%.*", "", body)
    if "'" in body:
        body = re.sub(r"""(?m)(^|,)[ \t]*('(?:[^'\\\n]|\\.)*+')""", lambda m: m[1] + _unquoted(m[2]), body)
    return "\n" * head.count("\n") + ",".join(map(_unquoted, names)) + body, ",", []


def _unquoted(text: str) -> str:
    return csv_cell(re.sub(r"\\(.)", r"\1", text[1:-1]) if text[0] in "'\"" else text)


def _scikit_learn(text: str) -> tuple[str, str, list[str]] | None:
    """The first line counts the rows and inputs, and names the classes. A row ends in its class's number."""
    if not (top := re.match(r"(\d{1,9}),(\d{1,4})((?:,[A-Za-z]\w*){2,20})\r?\n", text)):
        return None
    labels = {str(code): label for code, label in enumerate(top[3].split(",")[1:])}
    rows = [line.rpartition(",") for line in text[top.end() :].strip().splitlines()]
    if len(rows) != int(top[1]) or not all(code in labels for _, _, code in rows):
        return None
    names = ",".join([*(f"column {k + 1}" for k in range(int(top[2]))), "class"])
    note = f"The first line, {quoted(top[0])}, counts the rows and inputs, and names the classes."
    return "\n".join([names, *(f"{inputs},{labels[code]}" for inputs, _, code in rows)]), ",", [note]


def _fann(text: str) -> tuple[str, str, list[str]] | None:
    """The first line counts the rows, inputs and outputs. A row's outputs may have a line of their own."""
    if not (top := re.match(r"\s*([1-9]\d{0,8})[ \t]+([1-9]\d{0,3})[ \t]+([1-9]\d{0,3})[ \t]*[\r\n]", text)):
        return None
    count, inputs, outputs = map(int, top.groups())
    width, first = inputs + outputs, text[top.end() : top.end() + HEAD].strip().splitlines()[:2]
    widths = [len(line.split()) for line in first]
    paired = widths == [inputs, outputs]
    if not (paired or widths[:1] == [width]):
        return None
    lines = text[top.end() :].lstrip("\n").splitlines()
    filled = [k for k, line in enumerate(lines) if line.strip()]
    if len(filled) != count * (1 + paired):
        if set(widths) == {3}:  # a plain table of three columns
            return None
        raise InputError(
            f"The first line, {quoted(top[0])}, promises {count:,} rows in FANN's format, "
            f"but {len(filled) / (1 + paired):,g} follow."
        )
    check_shape(count, width)
    for one, other in zip(filled[::2], filled[1::2], strict=True) if paired else ():
        lines[one], lines[other] = f"{lines[one]} {lines[other]}", ""
    names = [f"x{k + 1}" for k in range(inputs)] + [
        f"y{k + 1}" if outputs > 1 else "y" for k in range(outputs)
    ]
    note = f"The first line, {quoted(top[0])}, counts the rows, inputs and outputs, as in FANN's format."
    return "\n".join([" ".join(names), *lines]), " ", [note]
