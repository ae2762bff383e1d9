"""Invented biographies, and files that hold them."""

import csv
import io
import random

from labeling.models import Biography

KEYS = ["F", "E/C", "A/T/A", "L", "P", "Ac"]
SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstv" for vowel in "aeiouó"]


def scores(*values):
    return dict(zip(KEYS, [*values, *[0.0] * 6], strict=False))


def long_text(seed, words=60):
    generator = random.Random(seed)
    return " ".join("".join(generator.choices(SYLLABLES, k=3)) for _ in range(words)).capitalize() + "."


def row(name, seed=None, **fields):
    return {"name": name, "company": "Banco Uno, S.A.", "year": 2019, "bio": long_text(seed or name), **fields}


def as_csv(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode(encoding)


def corpus(project):
    """All that an import should settle, without ids."""
    return sorted(
        (
            (found.director and found.director.name) or "",
            (found.company and found.company.name) or "",
            found.year or 0,
            found.text.content,
            found.text.split,
            found.text.final or [],
            sorted((label.annotator.username, label.tenths) for label in found.text.labels.all()),
        )
        for found in Biography.objects.filter(project=project).select_related("director", "company", "text")
    )


def notes(source, outcome):
    return [(note["row"], note["cause"]) for note in source.report["notes"] if note["outcome"] == outcome]


def assert_splits_hold(project):
    """No group spans two splits, and a director's own texts are in one group, in the director's split."""
    groups = set(project.texts.values_list("group", "split"))
    assert len(groups) == len(dict(groups))
    for director in project.directors.all():
        texts = {found.text for found in director.biographies.select_related("text")}
        own = [
            text
            for text in texts
            if not text.generic or not text.biographies.exclude(director=director).exclude(director=None).exists()
        ]
        assert {text.split for text in own} <= {director.split}
        assert len({text.group for text in own}) <= 1
