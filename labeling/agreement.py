"""How well experts agree on the texts that more than one of them has scored."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from labeling import blindness
from labeling.dimensions import TOP
from labeling.models import Label, Membership

Units = Sequence[Sequence[float]]
"""For each text, the two or more scores that it was given on one dimension."""


def report(member: Membership) -> dict[str, Any]:
    project = member.project
    shared = Label.objects.filter(text__project=project, text__label_count__gt=1)
    by_text: dict[int, dict[str, list[float]]] = defaultdict(dict)
    visible = shared.exclude(text__in=blindness.hidden_from(member))
    for text_id, name, tenths in visible.values_list("text_id", "annotator__username", "tenths"):
        by_text[text_id][name] = [tenth / TOP for tenth in tenths]
    texts = [scores for scores in by_text.values() if len(scores) > 1]
    dimensions = []
    for position in range(len(project.keys)):
        units = [[scores[position] for scores in text.values()] for text in texts]
        dimensions.append({"alpha": interval_alpha(units), "icc": icc(units), "difference": mean_difference(units)})
    experts = [
        {"name": name, "texts": len(gaps), "bias": project.by_key(np.mean(gaps, axis=0).tolist())}
        for name, gaps in sorted(_gaps(texts).items())
    ]
    return {"texts": len(texts), "dimensions": project.by_key(dimensions), "experts": experts}


def interval_alpha(units: Units) -> float | None:
    """Krippendorff's alpha with squared differences. None where all scores are the same."""
    sizes, within, total = _squares(units)
    if total < 1e-12:
        return None
    count = sizes.sum()
    return float(1 - (count - 1) * (sizes * within / (sizes - 1)).sum() / (count * total))


def icc(units: Units) -> float | None:
    """ICC(1), from a one-way analysis of variance, since texts need not have the same experts."""
    sizes, within, total = _squares(units)
    if total < 1e-12 or len(units) < 2:
        return None
    count, texts = sizes.sum(), len(units)
    between_texts, within_texts = (total - within.sum()) / (texts - 1), within.sum() / (count - texts)
    experts_a_text = (count - (sizes**2).sum() / count) / (texts - 1)
    return float((between_texts - within_texts) / (between_texts + (experts_a_text - 1) * within_texts))


def mean_difference(units: Units) -> float | None:
    differences = [abs(a - b) for unit in units for a, b in combinations(unit, 2)]
    return float(np.mean(differences)) if differences else None


def _squares(units: Units) -> tuple[np.ndarray, np.ndarray, float]:
    """Each unit's size and sum of squares about its own mean, and the sum of squares about the grand mean."""
    sizes = np.array([len(unit) for unit in units], dtype=int)
    scores = np.array([score for unit in units for score in unit])
    owner = np.repeat(np.arange(len(units)), sizes)
    means = np.bincount(owner, scores) / sizes
    return sizes, np.bincount(owner, (scores - means[owner]) ** 2), float(scores.var() * len(scores)) if units else 0.0


def _gaps(texts: list[dict[str, list[float]]]) -> dict[str, list[list[float]]]:
    """For each expert and text, their scores less the mean of the other experts'."""
    gaps = defaultdict(list)
    for text in texts:
        sums = [sum(column) for column in zip(*text.values(), strict=True)]
        for name, scores in text.items():
            gaps[name].append([own - (whole - own) / (len(text) - 1) for own, whole in zip(scores, sums, strict=True)])
    return gaps
