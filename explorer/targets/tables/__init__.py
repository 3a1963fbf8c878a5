"""Tables as people save them: `read` or `parse` one, `guess` its columns, and turn it `to_data`."""

from explorer.targets.tables.choice import ColumnChoice, TableKind, to_data
from explorer.targets.tables.files import parse, read
from explorer.targets.tables.guessing import guess
from explorer.targets.tables.table import Order, Table

__all__ = ["ColumnChoice", "Order", "Table", "TableKind", "guess", "parse", "read", "to_data"]
