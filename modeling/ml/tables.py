"""Rows of `modeling.ml.comparison` as tables for a paper. A table is a list of lines, header first."""

from collections.abc import Iterable, Sequence

from modeling.ml.comparison import Row

METHOD_NAMES = {"none": "None", "ca": "CA", "ca-logit": "CA, Eq. 3", "lsr": "LSR", "wmix": "WMix"}
MEASURES = {"mae": ("MAE", ".3f"), "rmse": ("RMSE", ".3f"), "r": ("r", ".3f"), "hit_rate": ("Hit rate", ".1%")}
ERRORS = ("mae", "rmse")
LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\n": " "}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
)

Table = list[list[str]]


def at_count(rows: Iterable[Row], samples: int) -> list[Row]:
    """No augmentation, then each method with that many samples."""
    return [row for row in rows if row["samples"] in (0, samples)]


def by_dimension(rows: Sequence[Row], dimension_keys: Sequence[str]) -> Table:
    """The layout of the 2025 paper's Table 1."""
    table = [[_subject(rows), "Metric", *dimension_keys, "Mean"]]
    for row in rows:
        heading = _name(row)
        for measure, (title, style) in MEASURES.items():
            table.append([heading, title, *(_figure(column[measure], style) for column in (*row["dimensions"], row))])
            heading = ""
    return table


def with_intervals(rows: Sequence[Row]) -> Table:
    """A line a row: the mean over the dimensions, and its paired difference from the first row's."""
    titles = [title for title, _style in MEASURES.values()] + [f"{MEASURES[error][0]} difference" for error in ERRORS]
    table = [[_subject(rows), *(cell for title in titles for cell in (title, f"{title}, 95% interval"))]]
    for row in rows:
        line = [_name(row)]
        for measure, (_title, style) in MEASURES.items():
            line += _bounded(row[measure], row["intervals"][measure], style)
        for error in ERRORS:
            line += _bounded(**row["differences"][error], style=".4f") if row["differences"] else ["", ""]
        table.append(line)
    return table


def to_latex(table: Sequence[Sequence[str]]) -> str:
    """A tabular that needs no package, with a rule above each line whose first cell is filled."""
    lines = [rf"\begin{{tabular}}{{ll{'r' * (len(table[0]) - 2)}}}"]
    for line in table:
        if line[0]:
            lines.append(r"\hline")
        lines.append(" & ".join(cell.translate(LATEX_ESCAPES) for cell in line) + r" \\")
    return "\n".join([*lines, r"\hline", r"\end{tabular}", ""])


def _subject(rows: Sequence[Row]) -> str:
    return "Model" if any("model" in row for row in rows) else "Augmentation"


def _name(row: Row) -> str:
    if "model" in row:
        return f"{row['model']} ({row['kind']})" if "kind" in row else row["model"]
    name = METHOD_NAMES.get(row["augment"], row["augment"].capitalize())
    return f"{name} (+{row['generated']} inputs)" if row["samples"] else name


def _figure(value: float | None, style: str) -> str:
    return "n/a" if value is None else format(value, style)


def _bounded(value: float | None, interval: Sequence[float] | None, style: str) -> list[str]:
    return [_figure(value, style), f"[{interval[0]:{style}}, {interval[1]:{style}}]" if interval else "n/a"]
