"""Text in the cells of tables that voxgauge writes and reads back."""

import re

from voxgauge.system.text import spreadsheet_text


def spreadsheet_cell(cell: object) -> object:
    """Safe to open in a spreadsheet. An SNR of -5 is no formula, and must stay a number."""
    if not isinstance(cell, str) or re.fullmatch(r"[+-]?\d+([.,]\d+)?", cell):
        return cell
    return spreadsheet_text(cell)


def as_typed(cell: str) -> str:
    """Without the apostrophe that `spreadsheet_cell` adds."""
    return cell[1:] if cell.startswith("'") and spreadsheet_text(cell[1:]) == cell else cell
