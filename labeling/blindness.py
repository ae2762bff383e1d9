"""Who may see what of a text.

A validation, test or agreement item that is leased to an expert is blind for that person until they have saved:
no suggestion, no explanation and nobody else's scores. Everyone else sees it as usual.
"""

from labeling import leases
from labeling.models import Membership, Project, Split


def needs_blind_scoring(project: Project, split: str, lot: int) -> bool:
    return split != Split.TRAIN or lot < project.overlap_share


def hidden_from(member: Membership) -> set[int]:
    """The ids of the texts whose scores this person must not see."""
    return {text_id for text_id, place in leases.held(member).items() if needs_blind_scoring(member.project, *place)}
