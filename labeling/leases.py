"""Leases keep two experts apart."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import connection
from django.utils import timezone

from labeling import sql
from labeling.models import Membership

UNSCORED = "label_count = 0"
AWAITS_SECOND = """label_count = 1 AND lot < %(overlap)s
    AND NOT EXISTS (SELECT 1 FROM labeling_label WHERE text_id = t.id AND annotator_id = %(user)s)"""
NOT_SKIPPED = "NOT EXISTS (SELECT 1 FROM labeling_skip WHERE text_id = t.id AND user_id = %(user)s)"

_FIRST_FREE = """
    SELECT id FROM labeling_text t
    WHERE project_id = %(project)s AND NOT flagged AND {conditions}
        AND NOT EXISTS (SELECT 1 FROM labeling_lease WHERE text_id = t.id AND expires_at > %(now)s)
    ORDER BY priority DESC, draw LIMIT 1"""
_TAKE = """
    INSERT INTO labeling_lease (text_id, user_id, expires_at) VALUES (%(text)s, %(user)s, %(expiry)s)
    ON CONFLICT (text_id) DO UPDATE SET user_id = excluded.user_id, expires_at = excluded.expires_at
        WHERE labeling_lease.expires_at <= %(now)s
    RETURNING text_id"""
_HELD = """
    SELECT text_id, split, lot FROM labeling_lease l JOIN labeling_text t ON t.id = l.text_id
    WHERE user_id = %(user)s AND project_id = %(project)s ORDER BY l.id"""
_OWN = "WHERE text_id = %(text)s AND user_id = %(user)s RETURNING text_id"


def take_first(member: Membership, conditions: Iterable[str], **values: Any) -> int | None:
    """Leases the first text in the queue's order that meets the conditions and that nobody holds. Needs a transaction.

    Saving a label locks the text's row too, so a text cannot be leased just as it is scored.
    """
    first_free = sql.locking(_FIRST_FREE.format(conditions=" AND ".join(conditions)), skip_locked=True)
    # On PostgreSQL a colleague's lease can be committed between the look and the lock.
    while found := _run(first_free, member, **values):
        if _run(_TAKE, member, text=found[0]):
            return found[0]
    return None


def held(member: Membership) -> dict[int, tuple[str, int]]:
    """Each text's split and lot, the oldest lease first. One that has expired counts until somebody else takes it."""
    found = sql.rows(_HELD, user=member.user_id, project=member.project_id)
    return {text_id: (split, lot) for text_id, split, lot in found}


def renew(member: Membership, text_id: int) -> bool:
    return bool(_run(f"UPDATE labeling_lease SET expires_at = %(expiry)s {_OWN}", member, text=text_id))


def release(member: Membership, text_id: int) -> None:
    _run(f"DELETE FROM labeling_lease {_OWN}", member, text=text_id)


def count_turn(member: Membership) -> None:
    [member.served] = _run(
        "UPDATE labeling_membership SET served = served + 1 WHERE id = %(id)s RETURNING served", member, id=member.pk
    )


def _run(statement: str, member: Membership, **values: Any) -> list[int]:
    now, project, stored = timezone.now(), member.project, connection.ops.adapt_datetimefield_value
    values |= {"user": member.user_id, "project": project.pk, "overlap": project.overlap_share}
    values |= {"now": stored(now), "expiry": stored(now + timedelta(minutes=project.lease_minutes))}
    return [row[0] for row in sql.rows(statement, **values)]
