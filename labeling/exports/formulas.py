"""A spreadsheet runs a CSV cell that begins like a formula. An apostrophe before it keeps it text."""

import re

# Apostrophes that are there already get one more, so that taking one off always gives the text back.
FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def guard(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
