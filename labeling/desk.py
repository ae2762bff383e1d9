"""What the desk and the API show of a biography that is to be scored."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404

from labeling import blindness, queue, sql
from labeling.models import Biography, Label, Membership, Prediction, Project

_TEXT_OF = "SELECT text_id FROM labeling_biography WHERE id = %(id)s AND project_id = %(project)s"
_SHOWN = """
    SELECT b.id, text_id, content,
        (SELECT name FROM labeling_director WHERE id = director_id),
        (SELECT name FROM labeling_company WHERE id = company_id), year, split, lot
    FROM labeling_biography b JOIN labeling_text t ON t.id = text_id"""
_SUGGESTION = "SELECT * FROM labeling_prediction WHERE text_id = %s AND version = %s"


def biographies(project: Project) -> QuerySet[Biography]:
    return Biography.objects.filter(project=project).select_related("text", "director", "company")


def text_of(project: Project, biography_id: int) -> int:
    if biography_id <= sql.LARGEST_ID and (found := sql.rows(_TEXT_OF, id=biography_id, project=project.pk)):
        return found[0][0]
    raise Http404


def next_card(member: Membership, besides: list[int]) -> dict[str, Any] | None:
    """Leases the caller's next text. `besides` are biographies that they already have before them."""
    in_hand = Biography.objects.filter(pk__in=besides).values_list("text_id", flat=True) if besides else ()
    text_id = queue.lease_next(member, set(in_hand))
    if text_id is None:
        return None
    [row] = sql.rows(f"{_SHOWN} WHERE text_id = %(text)s ORDER BY b.id LIMIT 1", text=text_id)
    return _card(member.project, row, None, blindness.needs_blind_scoring(member.project, *row[-2:]))


def chosen_card(member: Membership, biography_id: int) -> dict[str, Any]:
    text_id = text_of(member.project, biography_id)
    [row] = sql.rows(f"{_SHOWN} WHERE b.id = %(id)s", id=biography_id)
    queue.lease_chosen(member, text_id)
    label = Label.objects.filter(text=text_id, annotator=member.user).first()
    return _card(member.project, row, label, text_id in blindness.hidden_from(member))


def suggestion(project: Project, text_id: int) -> Prediction | None:
    if project.active_version is None:
        return None
    return next(iter(Prediction.objects.raw(_SUGGESTION, [text_id, project.active_version])), None)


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
