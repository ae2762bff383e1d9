"""Which text an expert scores next, and the leases that keep two experts apart."""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from labeling.models import Label, Lease, Membership, Project, Skip, Split, Text

MOST_HELD = 5  # The desk holds two: the one on view and the next.


@transaction.atomic(savepoint=False)
def lease_next(member: Membership, besides: Collection[int] = ()) -> int | None:
    """Returns a text's id. Asking twice gives the same one, unless it is among the texts `besides`."""
    held = list(_leases(member).order_by("pk").values_list("text_id", flat=True))
    if resumable := [text_id for text_id in held if text_id not in besides]:
        Lease.objects.filter(text_id=resumable[0], user=member.user).update(expires_at=_expiry(member.project))
        return resumable[0]
    if len(held) >= MOST_HELD:
        return None
    for pool in _pools(member):
        # On PostgreSQL another expert can win a text between the look and the lease.
        while text_id := _free(pool, member).values_list("pk", flat=True).first():
            if _take(member, text_id, pool):
                member.served += 1
                Membership.objects.filter(pk=member.pk).update(served=F("served") + 1)
                return text_id
    return None


@transaction.atomic
def lease_chosen(member: Membership, text: Text) -> None:
    """Holds a text that an expert opened from a list, if the queue still wants their label and nobody holds it."""
    wanted = _unscored(member.project) | _awaiting_second(member)
    _take(member, text.pk, wanted)


@transaction.atomic
def skip(member: Membership, text_id: int) -> None:
    Skip.objects.get_or_create(text_id=text_id, user=member.user)
    release(member, text_id)


def release(member: Membership, text_id: int) -> None:
    Lease.objects.filter(text_id=text_id, user=member.user).delete()


def skips(member: Membership) -> QuerySet[Skip]:
    return Skip.objects.filter(user=member.user, text__project=member.project, text__label_count=0)


def remainder(member: Membership) -> dict[str, int]:
    """Tells "finished" from "held": what is unscored but would not be served to this person."""
    held = Lease.objects.filter(text__project=member.project, expires_at__gt=timezone.now()).exclude(user=member.user)
    flagged = member.project.texts.filter(flagged=True, label_count=0)
    return {"held": held.count(), "skipped": skips(member).count(), "flagged": flagged.count()}


def upcoming(project: Project, count: int) -> list[int]:
    """The training texts that experts hold or will be served next: what is worth explaining ahead."""
    held = Lease.objects.filter(text__project=project, text__split=Split.TRAIN).order_by("-expires_at")
    head = _in_order(_unscored(project).filter(split=Split.TRAIN, lease=None))
    return [*held.values_list("text_id", flat=True)[: count * 4], *head.values_list("pk", flat=True)[:count]]


def progress(project: Project) -> dict[str, int]:
    texts = Text.objects.filter(project=project)
    return {"scored": texts.filter(label_count__gt=0).count(), "texts": texts.count()}


def split_for_turn(project: Project, turn: int) -> Split:
    """Every hundred turns hold each split's share, evenly spread."""
    held_out = project.validation_share + project.test_share
    held_out_turn = turn * held_out // 100
    if (turn + 1) * held_out // 100 == held_out_turn:
        return Split.TRAIN
    is_test = (held_out_turn + 1) * project.test_share // held_out > held_out_turn * project.test_share // held_out
    return Split.TEST if is_test else Split.VALIDATION


def _pools(member: Membership) -> Iterator[QuerySet[Text]]:
    """Where to look for a text, the first choice first."""
    project = member.project
    if project.overlap_share and member.served % 2:
        yield _awaiting_second(member).order_by("draw")
    due = split_for_turn(project, member.served)
    for split in sorted(Split, key=lambda split: split != due):
        yield _in_order(_unscored(project).filter(split=split))
    if project.overlap_share:
        yield _awaiting_second(member).order_by("draw")


def _in_order(texts: QuerySet[Text]) -> QuerySet[Text]:
    """Only training texts are given a priority, so validation and test texts come at random."""
    return texts.order_by("-priority", "draw")


def _unscored(project: Project) -> QuerySet[Text]:
    return Text.objects.filter(project=project, label_count=0, flagged=False)


def _awaiting_second(member: Membership) -> QuerySet[Text]:
    mine = Label.objects.filter(text=OuterRef("pk"), annotator=member.user)
    project = member.project
    return Text.objects.filter(
        ~Exists(mine), project=project, label_count=1, flagged=False, lot__lt=project.overlap_share
    )


def _free(pool: QuerySet[Text], member: Membership) -> QuerySet[Text]:
    held = Lease.objects.filter(text=OuterRef("pk"), expires_at__gt=timezone.now())
    skipped = Skip.objects.filter(text=OuterRef("pk"), user=member.user)
    return pool.filter(~Exists(held), ~Exists(skipped))


def _take(member: Membership, text_id: int, pool: QuerySet[Text]) -> bool:
    """Saving a label locks the text's row too, so a text cannot be leased just as it leaves the pool."""
    if not pool.filter(pk=text_id).select_for_update().order_by().exists():
        return False
    lease = Lease.objects.filter(text_id=text_id).first() or Lease(text_id=text_id, user=member.user)
    if lease.user_id != member.user_id and lease.expires_at > timezone.now():
        return False
    lease.user, lease.expires_at = member.user, _expiry(member.project)
    lease.save()
    return True


def _leases(member: Membership) -> QuerySet[Lease]:
    return Lease.objects.filter(user=member.user, text__project=member.project)


def _expiry(project: Project) -> datetime:
    return timezone.now() + timedelta(minutes=project.lease_minutes)
