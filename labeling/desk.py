"""What the desk and the API show of a biography that is to be scored."""

from typing import Any

from django.db.models import QuerySet

from labeling import blindness, queue
from labeling.models import Biography, Label, Membership, Prediction, Project


def biographies(project: Project) -> QuerySet[Biography]:
    return Biography.objects.filter(project=project).select_related("text", "director", "company")


def next_card(member: Membership, besides: list[int]) -> dict[str, Any] | None:
    """Leases the caller's next text. `besides` are biographies that they already have before them."""
    in_hand = Biography.objects.filter(pk__in=besides).values_list("text_id", flat=True) if besides else ()
    text_id = queue.lease_next(member, set(in_hand))
    if text_id is None:
        return None
    biography = Biography.objects.select_related("text", "director", "company").filter(text_id=text_id).earliest("pk")
    return _card(member, biography, None, blindness.needs_blind_scoring(member.project, biography.text))


def chosen_card(member: Membership, biography: Biography) -> dict[str, Any]:
    queue.lease_chosen(member, biography.text)
    label = Label.objects.filter(text=biography.text, annotator=member.user).first()
    return _card(member, biography, label, biography.text_id in blindness.hidden_from(member))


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


def _card(member: Membership, biography: Biography, label: Label | None, blind: bool) -> dict[str, Any]:
    project = member.project
    prediction = None if blind else suggestion(project, biography.text_id)
    return {
        "id": biography.pk,
        "text": biography.text.content,
        "heading": biography.heading,
        "name": biography.director and biography.director.name,
        "company": biography.company and biography.company.name,
        "year": biography.year,
        "blind": blind,
        "suggestion": prediction and describe_prediction(project, prediction),
        "label": label and describe_label(project, label),
    }
