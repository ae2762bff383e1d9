"""Merges two directors or two companies, takes a merge back, and tells namesakes apart."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from jobs.errors import Refusal
from labeling import audit, bulk, searching, signals
from labeling.intake import grouping, names, snapshot
from labeling.intake.cleaning import one_line
from labeling.models import Biography, Company, Director, Ledger, Membership, Merge, Project, Proposal

Actor = Membership | Project

MODELS: dict[str, Any] = {"director": Director, "company": Company}
SPELLINGS = {"director": "spelling", "company": "company_spelling"}
KEYS = {"director": names.person_key, "company": names.company_key}
# The audit trail gives numbers, not names, so that it holds nothing of a person who is erased.
MERGED = {
    "director": gettext_noop("Merged director %(other)s into director %(kept)s"),
    "company": gettext_noop("Merged company %(other)s into company %(kept)s"),
}
UNMERGED = {
    "director": gettext_noop("Undid the merge of director %(other)s into director %(kept)s"),
    "company": gettext_noop("Undid the merge of company %(other)s into company %(kept)s"),
}


@transaction.atomic
def merge(actor: Actor, kind: str, kept_id: int, other_id: int) -> Merge:
    """The other's biographies go to the one that is kept. Directors in different splits move towards train."""
    project = _begin(actor)
    rows = MODELS[kind].objects.filter(project=project)
    kept, other = (rows.filter(pk=pk).values().first() for pk in (kept_id, other_id))
    if not kept or not other or kept_id == other_id:
        raise Refusal(_("Choose two different entries of this project. One may have been merged already."))
    if kept.get("nif") and other.get("nif"):
        raise Refusal(_("These companies have different tax ids, so they are not the same company."))
    moved = Biography.objects.filter(**{kind: other_id})
    earlier = Merge.objects.filter(**{kind: other_id})
    changes = {field: other[field] for field in ("nif", "sector", "isin") if other.get(field) and not kept[field]}
    done = Merge.objects.create(
        project=project,
        absorbed=other,
        before=dict.fromkeys(changes, ""),
        biographies=list(moved.values_list("pk", flat=True)),
        inherited=list(earlier.values_list("pk", flat=True)),
        created_by=actor.user if isinstance(actor, Membership) else None,
        **{f"{kind}_id": kept_id},
    )
    moved.update(**{kind: kept_id})
    earlier.update(**{kind: kept_id})
    _inherit_proposals(kind, kept_id, other_id)
    rows.filter(pk=other_id).delete()
    if kind == "director":
        changes["split"] = grouping.towards_train([kept["split"], other["split"]])
    rows.filter(pk=kept_id).update(search=searching.words(f"{kept['search']} {other['search']}"), **changes)
    if kind == "director":
        grouping.regroup(project, Biography.objects.filter(director=kept_id))
    audit.record(actor, MERGED[kind], kept=kept_id, other=other_id)
    return done


@transaction.atomic
def unmerge(actor: Actor, pk: int) -> None:
    """The two stay in one split and group: a model may have been trained on them as one."""
    project = _begin(actor, keeps_proposals=False)
    if not (done := Merge.objects.filter(project=project, pk=pk).first()):
        raise Refusal(_("There is no such merge. It may have been undone already."))
    kind, kept = done.kind, done.director or done.company
    assert kept
    merges = Merge.objects.filter(**{kind: kept.pk})
    if any(pk in later.inherited for later in merges.filter(pk__gt=pk)):
        raise Refusal(_("That entry has since been merged into another. Undo the later merge first."))
    rows, other_id = MODELS[kind].objects.filter(project=project), done.absorbed["id"]
    rows.filter(pk=kept.pk).update(**done.before)
    split = {"split": kept.split} if isinstance(kept, Director) else {}
    other = MODELS[kind](**done.absorbed | split)
    other.save()  # Undoing an import may have brought the row back already.
    # Biographies imported since then under the other's spellings go with it.
    key, moved = KEYS[kind], set(done.biographies)
    spellings = dict(Biography.objects.filter(**{kind: kept.pk}).values_list("pk", SPELLINGS[kind]))
    own = {key(kept.name)} | {key(name) for pk, name in spellings.items() if pk not in moved and pk < max(moved or [0])}
    theirs = {key(other.name), *(key(spellings[pk]) for pk in moved if spellings.get(pk))} - own
    going = [pk for pk, name in spellings.items() if pk in moved or key(name) in theirs]
    for ids in bulk.chunks(going):
        Biography.objects.filter(pk__in=ids).update(**{kind: other_id})
    merges.filter(pk__in=done.inherited).update(**{kind: other_id})
    staying = [spellings[pk] for pk in spellings.keys() - going]
    rows.filter(pk=kept.pk).update(search=_search(kind, [kept.name, *staying]))
    done.delete()
    _keep_apart(project, kind, kept.pk, other_id)
    audit.record(actor, UNMERGED[kind], kept=kept.pk, other=other_id)


@transaction.atomic
def separate(actor: Actor, director_id: int, biography_ids: Collection[int], name: str = "") -> Director:
    """Gives these biographies to a namesake, who starts in the same split."""
    project = _begin(actor, keeps_proposals=False)
    director = project.directors.filter(pk=director_id).first()
    spellings = dict(director.biographies.values_list("pk", "spelling")) if director else {}
    if not director or not biography_ids or not set(biography_ids) < spellings.keys():
        raise Refusal(_("Choose some of this director's biographies, but not all of them."))
    theirs = [spellings[pk] for pk in sorted(biography_ids)]
    name = one_line(name)[:300] or theirs[0] or director.name
    namesake = project.directors.create(name=name, search=_search("director", [name, *theirs]), split=director.split)
    director.biographies.filter(pk__in=biography_ids).update(director=namesake)
    _keep_apart(project, "director", director.pk, namesake.pk)
    message = gettext_noop("Split director %(other)s off from director %(kept)s")
    audit.record(actor, message, kept=director.pk, other=namesake.pk)
    return namesake


def dismiss(project: Project, proposal_id: int) -> None:
    if not Proposal.objects.filter(project=project, pk=proposal_id).update(dismissed=True):
        raise Refusal(_("There is no such proposal any more."))


def _begin(actor: Actor, *, keeps_proposals: bool = True) -> Project:
    """A merge hands its proposals on, so that a person going down the list does not wait for a new search."""
    project = actor.project if isinstance(actor, Membership) else actor
    before = snapshot.begin_change(project)
    if keeps_proposals:
        Ledger.objects.filter(project=project, searched_revision=before).update(searched_revision=before + 1)
    signals.announce(signals.corpus_changed, project)
    return project


def _inherit_proposals(kind: str, kept_id: int, other_id: int) -> None:
    sides = (f"{kind}_id", f"other_{kind}_id")
    involved = Q(**{f"{kind}__in": (kept_id, other_id)}) | Q(**{f"other_{kind}__in": (kept_id, other_id)})
    seen = {frozenset([kept_id])}
    for proposal in Proposal.objects.filter(involved).order_by("-dismissed", "pk"):
        pair = [kept_id if (pk := getattr(proposal, side)) == other_id else pk for side in sides]
        if frozenset(pair) in seen:
            proposal.delete()
        else:
            seen.add(frozenset(pair))
            Proposal.objects.filter(pk=proposal.pk).update(**dict(zip(sides, pair, strict=True)))


def _keep_apart(project: Project, kind: str, first: int, second: int) -> None:
    pair = {f"{kind}_id": first, f"other_{kind}_id": second}
    Proposal.objects.create(project=project, reason=Proposal.Reason.SPELLING, dismissed=True, **pair)


def _search(kind: str, spellings: Iterable[str]) -> str:
    return searching.words(" ".join(f"{KEYS[kind](name)} {name}" for name in spellings))
