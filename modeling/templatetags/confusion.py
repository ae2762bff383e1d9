from itertools import pairwise

from django import template

from labeling.formatting import decimals
from modeling.ml.metrics import BAND_EDGES

register = template.Library()


@register.simple_tag
def band_names() -> list[str]:
    return [f"{decimals(low, 1)}–{decimals(high, 1)}" for low, high in pairwise((0, *BAND_EDGES, 1))]


@register.filter
def with_shares(counts: list[float]) -> list[tuple[float, float]]:
    return [(count, count / (sum(counts) or 1)) for count in counts]
