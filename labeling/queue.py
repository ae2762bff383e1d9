"""Which text an expert scores next."""

from collections.abc import Collection, Iterator

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from labeling import leases
from labeling.leases import AWAITS_SECOND, NOT_SKIPPED, UNSCORED
from labeling.models import Lease, Membership, Project, Skip, Split

MOST_HELD = 5  # The desk holds two: the one on view and the next.


@transaction.atomic(savepoint=False)
def lease_next(member: Membership, besides: Collection[int] = ()) -> int | None:
    """Returns a text's id. Asking twice gives the same one, unless it is among the texts `besides`."""
    held = leases.held(member)
    for text_id in held:
        if text_id not in besides and leases.renew(member, text_id):
            return text_id
    for pool in _pools(member) if len(held) < MOST_HELD else ():
        if taken := leases.take_first(member, [pool, NOT_SKIPPED]):
            leases.count_turn(member)
            return taken
    return None


@transaction.atomic
def lease_chosen(member: Membership, text_id: int) -> None:
    """Holds a text that an expert opened from a list, if the queue still wants their label and nobody holds it."""
    if not leases.renew(member, text_id):
        leases.take_first(member, ["id = %(chosen)s", f"({UNSCORED} OR {AWAITS_SECOND})"], chosen=text_id)


@transaction.atomic
def skip(member: Membership, text_id: int) -> None:
    Skip.objects.get_or_create(text_id=text_id, user=member.user)
    leases.release(member, text_id)


def skips(member: Membership) -> QuerySet[Skip]:
    return Skip.objects.filter(user=member.user, text__project=member.project, text__label_count=0)


def remainder(member: Membership) -> dict[str, int]:
    """Tells "finished" from "held": what is unscored but would not be served to this person."""
    held = Lease.objects.filter(text__project=member.project, expires_at__gt=timezone.now()).exclude(user=member.user)
    flagged = member.project.texts.filter(flagged=True, final__isnull=True)
    return {"held": held.count(), "skipped": skips(member).count(), "flagged": flagged.count()}


def upcoming(project: Project, count: int) -> list[int]:
    """The training texts that experts hold or will be served next: what is worth explaining ahead."""
    held = Lease.objects.filter(text__project=project, text__split=Split.TRAIN).order_by("-expires_at")
    head = project.texts.filter(label_count=0, split=Split.TRAIN, flagged=False, lease=None).order_by(
        "-priority", "draw"
    )
    return [*held.values_list("text_id", flat=True)[: count * 4], *head.values_list("pk", flat=True)[:count]]


def progress(project: Project) -> dict[str, int]:
    texts = project.texts.all()
    return {"scored": texts.filter(label_count__gt=0).count(), "texts": texts.count()}


def split_for_turn(project: Project, turn: int) -> Split:
    """Every hundred turns hold each split's share, evenly spread."""
    held_out = project.validation_share + project.test_share
    held_out_turn = turn * held_out // 100
    if (turn + 1) * held_out // 100 == held_out_turn:
        return Split.TRAIN
    is_test = (held_out_turn + 1) * project.test_share // held_out > held_out_turn * project.test_share // held_out
    return Split.TEST if is_test else Split.VALIDATION


def _pools(member: Membership) -> Iterator[str]:
    """Where to look for a text, the first choice first.

    Only training texts are given a priority, so validation and test texts come at random.
    """
    project = member.project
    if project.overlap_share and member.served % 2:
        yield AWAITS_SECOND
    due = split_for_turn(project, member.served)
    for split in sorted(Split.values, key=lambda split: split != due):
        yield f"{UNSCORED} AND split = '{split}'"
    if project.overlap_share:
        yield AWAITS_SECOND
