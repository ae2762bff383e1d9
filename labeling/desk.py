"""What the desk and the API show of a biography that is to be scored."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404

from labeling import blindness, queue
from labeling.models import Biography, Label, Membership, Prediction, Project

SHOWN = ("pk", "text", "text__content", "director__name", "company__name", "year", "text__split", "text__lot")


def biographies(project: Project) -> QuerySet[Biography]:
    return Biography.objects.filter(project=project).select_related("text", "director", "company")


def text_of(project: Project, biography_id: int) -> int:
    for text_id in project.biographies.filter(pk=biography_id).values_list("text_id", flat=True):
        return text_id
    raise Http404


def next_card(member: Membership, besides: list[int]) -> dict[str, Any] | None:
    """Leases the caller's next text. `besides` are biographies that they already have before them."""
    in_hand = Biography.objects.filter(pk__in=besides).values_list("text_id", flat=True) if besides else ()
    text_id = queue.lease_next(member, set(in_hand))
    if text_id is None:
        return None
    row = Biography.objects.filter(text_id=text_id).values_list(*SHOWN).order_by("pk")[0]
    return _card(member.project, row, None, blindness.needs_blind_scoring(member.project, *row[-2:]))


def chosen_card(member: Membership, biography_id: int) -> dict[str, Any]:
    text_id = text_of(member.project, biography_id)
    row = Biography.objects.values_list(*SHOWN).get(pk=biography_id)
    queue.lease_chosen(member, text_id)
    label = Label.objects.filter(text=text_id, annotator=member.user).first()
    return _card(member.project, row, label, text_id in blindness.hidden_from(member))


def suggestion(project: Project, text_id: int) -> Prediction | None:
    if project.active_version is None:
        return None
    return Prediction.objects.filter(text_id=text_id, version=project.active_version).first()


def was_assisted(member: Membership, text_id: int) -> bool:
    """For a client that does not say: whether the server had a suggestion to show this person."""
    return suggestion(member.project, text_id) is not None and text_id not in blindness.hidden_from(member)


def describe_label(project: Project, label: Any) -> dict[str, Any]:
    return {
        "scores": project.by_key(label.scores),
        "revision": label.revision,
        "assisted": label.assisted,
        "saved_at": label.saved_at,
    }


def describe_prediction(project: Project, prediction: Prediction) -> dict[str, Any]:
    return {
        "version": prediction.version,
        "scores": project.by_key(prediction.scores),
        "interval": prediction.interval and project.by_key(zip(*prediction.interval, strict=True)),
        "unfamiliar": prediction.unfamiliar,
    }


def _card(project: Project, row: tuple[Any, ...], label: Label | None, blind: bool) -> dict[str, Any]:
    pk, text_id, content, name, company, year, *_blindness = row
    prediction = None if blind else suggestion(project, text_id)
    return {
        "id": pk,
        "text": content,
        "name": name,
        "company": company,
        "year": year,
        "blind": blind,
        "suggestion": prediction and describe_prediction(project, prediction),
        "label": label and describe_label(project, label),
    }
