"""Who may see what of a text.

A validation, test or agreement item that is leased to an expert is blind for that person until they have saved:
no suggestion, no explanation and nobody else's scores. Everyone else sees it as usual.
"""

from labeling.models import Lease, Membership, Project, Split


def needs_blind_scoring(project: Project, split: str, lot: int) -> bool:
    return split != Split.TRAIN or lot < project.overlap_share


def hidden_from(member: Membership) -> set[int]:
    """The ids of the texts whose scores this person must not see."""
    held = Lease.objects.filter(user=member.user_id).values_list("text", "text__project", "text__split", "text__lot")
    project = member.project
    return {
        text for text, owner, split, lot in held if owner == project.pk and needs_blind_scoring(project, split, lot)
    }
