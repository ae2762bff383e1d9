"""Who may see what of a text.

A validation, test or agreement item that is leased to an expert is blind for that person until they have saved:
no suggestion, no explanation and nobody else's scores. Everyone else sees it as usual.
"""

from django.db.models import Q

from labeling.models import Membership, Project, Split, Text


def needs_blind_scoring(project: Project, text: Text) -> bool:
    return text.split != Split.TRAIN or text.lot < project.overlap_share


def hidden_from(member: Membership | None) -> set[int]:
    """The ids of the texts whose scores this person must not see. A command, which has no member, sees all."""
    if member is None:
        return set()
    held = Text.objects.filter(Q(lease__user=member.user_id), project=member.project_id).only("split", "lot")
    return {text.pk for text in held if needs_blind_scoring(member.project, text)}
