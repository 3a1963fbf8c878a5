"""A workbook's first sheet of numbers, as tab-separated text whose lines are the sheet's rows."""

import re
import zlib
from io import BytesIO
from typing import Any
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from explorer.errors import InputError
from explorer.targets.tables.cells import csv_cell, is_number, quoted
from explorer.targets.tables.table import check_bytes, check_shape


def sheet_text(data: bytes) -> tuple[str, list[str]]:
    """The text, and notes."""
    try:
        _check_size(data)
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        for name in names:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            numbered = sum(
                any(isinstance(cell, bool) or is_number(str(cell)) for cell in row) for row in rows[:1000]
            )
            if numbered > 1 or len(names) == 1:
                notes = [f"Read the sheet {quoted(name)}, one of {len(names)}."] if len(names) > 1 else []
                return "\n".join(["\t".join(map(_spelled, row)) for row in rows]), notes
    except InputError:
        raise
    except (CalamineError, BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"The file is not a readable xlsx workbook: {error}.") from error
    raise InputError("No sheet of the workbook has rows of numbers.")


def _spelled(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return csv_cell(cell) if isinstance(cell, str) else str(cell)


def _check_size(data: bytes) -> None:
    """Calamine fills the whole rectangle that a sheet's cells span, so a far cell could fill the memory."""
    with ZipFile(BytesIO(data)) as archive:
        parts = archive.infolist()
        check_bytes(sum(part.file_size for part in parts), "The workbook unpacks to")
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                "The file is a zip archive, but no xlsx workbook. Save the table as xlsx or CSV."
            )
        for part in parts:
            if part.filename.startswith("xl/worksheets/"):
                # Cells that are only formatted close at once, and take no room.
                cells = re.findall(rb"""\sr=["']([A-Z]{1,7})(\d{1,10})["'][^>/]*>""", archive.read(part))
                letters = max({column for column, _ in cells}, key=lambda c: (len(c), c), default=b"")
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
                check_shape(max((int(row) for _, row in cells), default=0), columns)
