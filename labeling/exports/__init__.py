"""Tables, and the files that they are written to."""

from labeling.exports.tables import Column, Table, codebook, score_columns
from labeling.exports.writers import DIALECTS, FORMATS, format_of, write

__all__ = ["DIALECTS", "FORMATS", "Column", "Table", "codebook", "format_of", "score_columns", "write"]
