"""The charts of the model pages."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from typing import Any

from django.utils.translation import gettext as _

from labeling.dimensions import Colour
from modeling.drawing.charts import Chart, Series
from modeling.ml.tables import METHOD_NAMES

Row = dict[str, Any]


def losses(rows: Sequence[Sequence[Any]], title: str = "") -> Chart:
    """From rows of step, training loss and validation loss."""
    series = [
        Series(_("Training"), [(step, loss) for step, loss, _other in rows], Colour.SLATE),
        Series(_("Validation"), [(step, loss) for step, _other, loss in rows if loss is not None], Colour.AMBER),
    ]
    return Chart(title or _("Loss curve"), series, _("Optimiser step"), _("Loss"))


def learning_curve(curve: Row) -> Chart:
    measured = [(point["labels"], point["mae"]) for point in curve["points"]]
    series = [Series(_("Measured"), measured, Colour.SLATE)]
    if forecast := curve.get("forecast"):
        series.append(Series(_("Forecast"), [measured[-1], (forecast["labels"], forecast["mae"])], Colour.AMBER))
    return Chart(_("Error by number of labels"), series, _("Training labels"), "MAE", width=760, height=340)


def method_name(augment: str) -> str:
    return _("No augmentation") if augment == "none" else METHOD_NAMES.get(augment, _("Paraphrase"))


def by_sample_count(rows: Sequence[Row], measure: str, name: str) -> Chart:
    """Each method's line starts from the arm without augmentation.

    Beside an ensemble stands its AWD-LSTM alone with CA, as in the 2025 paper's Figure 5.
    """
    start = [row for row in rows if not row["samples"]]
    lines: dict[str, list[Row]] = defaultdict(lambda: list(start))
    for row in rows:
        if row["samples"]:
            lines[method_name(row["augment"])].append(row)
    if (joined := lines.get(method_name("ca"))) and "awd-lstm" in joined[0].get("members", ()):
        lines[_("AWD-LSTM, CA")] = [row | row["members"]["awd-lstm"] for row in joined]
    series = [
        Series(
            title,
            [(row["samples"], row[measure]) for row in line],
            colour,
            [row["intervals"][measure] for row in line],
        )
        for (title, line), colour in zip((lines or {method_name("none"): start}).items(), cycle(Colour.values))
    ]
    return Chart(
        _("%(measure)s by number of samples") % {"measure": name}, series, _("Samples added"), name, y_from=None
    )


def study_losses(rows: Sequence[Row]) -> list[Chart]:
    def title(row: Row) -> str:
        method = _("Loss: %(method)s") % {"method": method_name(row["augment"])}
        return f"{method} ({row['curve_of']})" if row.get("curve_of") else method

    return [
        losses([(point["step"], point["loss"], point["validation_loss"]) for point in row["curve"]], title(row))
        for row in rows
    ]
