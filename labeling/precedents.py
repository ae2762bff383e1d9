"""Scored texts that resemble the one on the desk, so that an expert stays consistent."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from django.db.models import QuerySet
from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from labeling import blindness
from labeling.models import Label, Membership, Text

NEAR_IDENTICAL = 70  # Of 100, by shared words in order.
RELATIVES_COMPARED = 200
RECENT_LABELS = 2000


@dataclass(frozen=True)
class Change:
    kind: Literal["same", "added", "removed"]
    text: str


def changes(before: str, after: str) -> list[Change]:
    """Word by word. White space goes with the word before it, so that it does not break a change up."""
    old, new = (re.findall(r"^\s+|\w+\s*|\S\s*", text) for text in (before, after))
    found = []
    for step in Indel.opcodes([word.strip() for word in old], [word.strip() for word in new]):
        if step.tag == "delete":
            found.append(Change("removed", "".join(old[step.src_start : step.src_end])))
        else:
            found.append(
                Change("same" if step.tag == "equal" else "added", "".join(new[step.dest_start : step.dest_end]))
            )
    return found


def earlier_wording(member: Membership, text: Text) -> Text | None:
    """The scored text that this one is a small revision of."""
    words = text.content.split()
    relatives = _visible(member, text).filter(group=text.group)[:RELATIVES_COMPARED]
    likeness = {other: fuzz.ratio(words, other.content.split()) for other in relatives}
    return max(
        (other for other in likeness if likeness[other] >= NEAR_IDENTICAL), key=likeness.__getitem__, default=None
    )


def most_similar(member: Membership, text: Text, count: int = 4) -> list[Text]:
    """By the cosine of their words, the rare ones weighing more, among the most recently scored."""
    recent = Label.objects.filter(text__project=member.project).order_by("-pk").values("text")[:RECENT_LABELS]
    vocabularies = {
        pk: set(search.split())
        for pk, search in _visible(member, text).filter(pk__in=recent).values_list("pk", "search")
    }
    frequency = Counter(word for vocabulary in vocabularies.values() for word in vocabulary)
    weight = {word: math.log(1 + len(vocabularies) / texts) ** 2 for word, texts in frequency.items()}
    own = set(text.search.split())
    closeness = {
        pk: sum(map(weight.__getitem__, own & vocabulary)) / math.sqrt(sum(map(weight.__getitem__, vocabulary)))
        for pk, vocabulary in vocabularies.items()
        if own & vocabulary
    }
    closest = sorted(closeness, key=closeness.__getitem__, reverse=True)[:count]
    return sorted(Text.objects.filter(pk__in=closest), key=lambda other: closest.index(other.pk))


def _visible(member: Membership, text: Text) -> QuerySet[Text]:
    hidden = blindness.hidden_from(member)
    if text.pk in hidden:
        return Text.objects.none()
    return Text.objects.filter(project=member.project, final__isnull=False).exclude(pk__in=[text.pk, *hidden])
