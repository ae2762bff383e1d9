"""What a version has learned: its most influential words, and whether names or gender drive its scores."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from jobs.running import Work
from labeling import searching
from labeling.models import Biography, Gender, Project, Split
from modeling import dataset, explanations, store
from modeling.analyses import Question
from modeling.background import model_job, relay
from modeling.ml import gender, metrics
from modeling.ml.interface import Progress
from modeling.models import Run

POOL = 400  # Random texts, from which those with high scores are explained.
EXPLAINED_A_DIMENSION = 15
WORDS_SHOWN, EXAMPLES_SHOWN = 10, 3
SHRINKAGE = 5
NOTABLE = 0.03  # A name that moves a score by this much is pointed out.
GENDER_GAP = 0.05
EDGES = re.compile(r"^\W+|\W+$")


@dataclass(frozen=True)
class Use:
    """One word where it stands in one text."""

    word: str
    text_id: int
    span: list[int]
    values: list[float]
    is_name: bool


def question(project: Project, version: Run) -> Question:
    return Question(project, f"lessons-{version.number}", study_version)


@model_job(gettext_lazy("Finding what the model has learned"))
def study_version(work: Work, run_id: int) -> None:
    version = Run.objects.select_related("project").get(pk=run_id)
    project, model, progress = version.project, store.load(version), relay(work.report)
    pool = dict(project.texts.order_by("draw").values_list("pk", "content")[:POOL])
    ids, scores = np.array(list(pool)), model.predict(list(pool.values()), progress)
    highest = sorted(set(ids[np.argsort(-scores, axis=0)[:EXPLAINED_A_DIMENSION]].ravel().tolist()))
    uses: list[Use] = []
    for done, text_id in enumerate(highest):
        work.report(_("Explaining"), done, len(highest))
        uses += _uses(version, text_id, pool[text_id])
    shift, forms = _gender_shift(version, list(pool.values()), progress), _form_gaps(version, uses)
    result = {
        "texts": len(highest),
        "words": [_influential(uses, position, forms) for position in range(len(project.keys))],
        "names": _influential_names(uses),
        "gender_shift": shift,
        "errors": _errors_by_gender(version, progress),
    }
    question(project, version).keep(work, result)


def _uses(version: Run, text_id: int, content: str) -> Iterator[Use]:
    if (shap := explanations.compute(version, text_id)) is None:
        return
    owners = Biography.objects.filter(text=text_id).values_list("director__search", "company__search")
    names = {word for row in owners for search in row for word in (search or "").split() if len(word) > 3}
    for (start, end), values in zip(shap["spans"], zip(*shap["values"], strict=True), strict=True):
        if word := EDGES.sub("", content[start:end]):
            is_name = word[0].isupper() and searching.fold(word) in names
            yield Use(word.lower(), text_id, [start, end], list(values), is_name)


def _influential(uses: Iterable[Use], position: int, gaps: dict[str, list[float]]) -> list[dict[str, Any]]:
    """By a word's mean value, shrunk so that a single strong use does not outrank many."""
    by_word = defaultdict(list)
    for use in uses:
        by_word[use.word].append(use)
    totals = {word: sum(use.values[position] for use in found) for word, found in by_word.items()}
    rows = []
    for word in sorted(totals, key=lambda word: -totals[word] / (len(by_word[word]) + SHRINKAGE))[:WORDS_SHOWN]:
        strongest = sorted(by_word[word], key=lambda use: -use.values[position])
        gap = gaps[word][position] if word in gaps else 0
        rows.append(
            {
                "word": word,
                "uses": len(strongest),
                "mean": totals[word] / len(strongest),
                "is_name": sum(use.is_name for use in strongest) * 2 > len(strongest),
                "gender_gap": gap if abs(gap) >= GENDER_GAP else None,
                "examples": [[use.text_id, *use.span, use.values[position]] for use in strongest[:EXAMPLES_SHOWN]],
            }
        )
    return rows


def _influential_names(uses: Iterable[Use]) -> list[dict[str, Any]]:
    strongest: dict[str, dict[str, Any]] = {}
    for use in sorted((use for use in uses if use.is_name), key=lambda use: -max(map(abs, use.values))):
        position = int(np.argmax(np.abs(use.values)))
        if abs(value := use.values[position]) >= NOTABLE:
            example = [use.text_id, *use.span, value]
            strongest.setdefault(use.word, {"word": use.word, "dimension": position, "examples": [example]})
    return list(strongest.values())[:WORDS_SHOWN]


def _form_gaps(version: Run, uses: Iterable[Use]) -> dict[str, list[float]]:
    """For each gendered word, the feminine form's scores less the masculine's, each read alone."""
    words = sorted({use.word for use in uses} & gender.FORMS)
    return dict(zip(words, _feminine_less_masculine(version, words).tolist(), strict=True))


def _gender_shift(version: Run, texts: list[str], progress: Progress) -> dict[str, Any] | None:
    gendered = [text for text in texts if gender.rewrite(text, feminine=True) != gender.rewrite(text, feminine=False)]
    if not gendered:
        return None
    gaps = _feminine_less_masculine(version, gendered, progress)
    return {
        "texts": len(gendered),
        "mean": gaps.mean(axis=0).tolist(),
        "mean_absolute": np.abs(gaps).mean(axis=0).tolist(),
        "largest": np.abs(gaps).max(axis=0).tolist(),
    }


def _feminine_less_masculine(version: Run, texts: list[str], *progress: Progress) -> np.ndarray:
    model = store.load(version)
    she, he = (
        model.predict([gender.rewrite(text, feminine=form) for text in texts], *progress) for form in (True, False)
    )
    return she - he


def _errors_by_gender(version: Run, progress: Progress) -> list[dict[str, Any]]:
    """On the validation and test labels together, since either alone has few women."""
    held_out = version.project.texts.filter(label_count__gt=0).exclude(split=Split.TRAIN)
    rows = []
    for value in Gender.values:
        known = held_out.filter(pk__in=Biography.objects.filter(gender=value, project=version.project).values("text"))
        if scored := list(known.values_list("content", "final")):
            texts, labels = zip(*scored, strict=True)
            figures = metrics.evaluate(labels, store.load(version).predict(texts, progress))
            rows.append(
                {
                    "gender": value,
                    "texts": len(texts),
                    "mae": figures["mae"],
                    "dimensions": [row["mae"] for row in figures["dimensions"]],
                }
            )
    return rows


def with_examples(result: dict[str, Any], hidden: set[int]) -> dict[str, Any]:
    """Replaces each example by its biography and the words around it, leaving out the texts that are blind."""
    rows = [*(row for words in result["words"] for row in words), *result["names"]]
    text_ids = list({example[0] for row in rows for example in row["examples"]} - hidden)
    contents = dataset.contents(text_ids)
    biographies = dict(Biography.objects.filter(text__in=text_ids).order_by("-pk").values_list("text", "pk"))
    for row in rows:
        row["examples"] = [
            {
                "biography": biographies[text_id],
                "before": contents[text_id][max(0, start - 50) : start],
                "word": contents[text_id][start:end],
                "after": contents[text_id][end : end + 50],
                "value": value,
            }
            for text_id, start, end, value in row["examples"]
            if text_id in biographies
        ]
    return result
