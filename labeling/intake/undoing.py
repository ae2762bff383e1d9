"""Takes an import back, except for what an expert has worked on since."""

import time
from collections import Counter
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from jobs import kinds
from jobs.errors import Conflict, Refusal
from jobs.models import Job
from jobs.running import Work
from labeling import audit, bulk, labels, signals
from labeling.intake import corrections, foundations, grouping, imports, snapshot, uploads
from labeling.intake.report import changes_anything
from labeling.models import Biography, Company, Import, Label, Membership, Project, Ruling, Text

PAUSE = 0.1  # Between transactions, in seconds: the longest that SQLite lets a waiting save sleep.


@transaction.atomic
def start(actor: Membership | Project, source: Import, *, here: bool = False) -> Job:
    """With `here`, the caller runs the job."""
    source = Import.objects.select_for_update().get(pk=source.pk)
    if source.state != Import.State.DONE or source.is_busy:
        raise Conflict(_("Only an import that is done can be undone, and only once."))
    _check_nothing_builds_on(source)
    user = actor.user if isinstance(actor, Membership) else None
    source.job = (undo.create if here else undo.enqueue)(source.project_id, user=user, pk=source.pk)
    source.save(update_fields=["job"])
    return source.job


@kinds.job(gettext_lazy("Undoing an import"))
def undo(work: Work, pk: int) -> dict[str, int]:
    """In many short transactions. If it is stopped, asking again finishes it."""
    source, counts = Import.objects.select_related("project").get(pk=pk), Counter[str]()
    stages = [  # Each with as many rows at a time as take about a tenth of a second.
        (_take_back_labels, source.journal["labels"], 400),
        (_put_back, list(source.corrections.values_list("pk", flat=True)), 50),
        (_remove_biographies, list(source.biographies.values_list("pk", flat=True)), 900),
    ]
    steps = [(stage, chunk) for stage, ids, size in stages for chunk in bulk.chunks(ids, size)]
    for number, (stage, chunk) in enumerate(steps):
        work.report(_("Undoing an import"), number, len(steps))
        began = time.monotonic()
        with work.still_mine():
            snapshot.begin_change(source.project)
            stage(source, chunk, counts)
        time.sleep(min(PAUSE, time.monotonic() - began))
    result = {"removed": counts["removed"], "spared": counts["spared"]}
    with work.still_mine():
        snapshot.begin_change(source.project)
        for ids in bulk.chunks(source.journal.get("companies", [])):
            Company.objects.filter(pk__in=ids, biographies=None).delete()
        Import.objects.filter(pk=pk).update(state=Import.State.UNDONE, counts=source.counts | result, journal={})
        audit.record(imports.actor_of(source, work), gettext_noop("Undid import %(number)s"), number=pk)
        signals.announce(signals.corpus_changed, source.project)
    if not source.biographies.exists():
        uploads.remove(uploads.folder(source))
    return result


def _check_nothing_builds_on(source: Import) -> None:
    own = {*source.journal.get("met", []), *source.biographies.values_list("pk", flat=True)}
    later = source.project.imports.filter(state=Import.State.DONE, journal__revision__gt=source.journal["revision"])
    for other in later.defer("report").order_by("-pk").iterator(10) if changes_anything(source.counts) else ():
        if changes_anything(other.counts) and own.intersection(other.journal["met"]):
            raise Refusal(
                _("Import %(number)s (%(files)s) came later and has some of the same biographies. Undo it first.")
                % {"number": other.pk, "files": other.title}
            )


def _take_back_labels(source: Import, ids: Sequence[int], counts: Counter[str]) -> None:
    """A label that its expert has saved since is theirs. One stays, too, if experts' work rests on it alone."""
    text_ids = list(Label.objects.filter(pk__in=ids).values_list("text", flat=True))
    _lock(text_ids)
    built_on = foundations.built_on(source.project).intersection(text_ids)
    own = set(source.journal["labels"]) if built_on else set()
    found = Label.objects.filter(text__in=built_on).values_list("pk", "text", "imported")
    needed = built_on - {text_id for pk, text_id, imported in found if pk not in own or not imported}
    Label.objects.filter(pk__in=ids, imported=True).exclude(text__in=needed).only("pk").delete()
    # The import's own biographies are counted when the others are removed.
    counts["spared"] += Biography.objects.filter(text__in=needed).exclude(source=source).count()
    labels.refresh(source.project, set(text_ids))


def _put_back(source: Import, ids: Sequence[int], counts: Counter[str]) -> None:
    found = source.corrections.filter(pk__in=ids).select_related("biography", "label")
    biographies = [row.biography for row in found if row.biography]
    text_ids = [row.text_id for row in biographies]
    revised = [row.label.text_id for row in found if row.label]
    _lock(text_ids + revised)
    worked_on = _worked_on(source.project, text_ids, Q(imported=False))
    for correction in found:
        if correction.biography:
            keep_text = correction.biography.text_id in worked_on and correction.before["text"] is not None
            corrections.restore_biography(source.project, correction.biography, correction.before, keep_text=keep_text)
            counts["spared"] += keep_text
        elif correction.label:
            corrections.restore_label(correction.label.pk, correction.before)
        else:
            Company.objects.filter(pk=correction.company_id or 0).update(**correction.before)
    restored = Biography.objects.filter(pk__in=[row.pk for row in biographies])
    labels.refresh(source.project, {*revised, *restored.values_list("text", flat=True)})
    corrections.remove_unused(text_ids, [row.director_id for row in biographies if row.director_id])
    grouping.regroup(source.project, restored)
    found.delete()


def _remove_biographies(source: Import, ids: Sequence[int], counts: Counter[str]) -> None:
    rows = list(Biography.objects.filter(pk__in=ids).values_list("pk", "text", "director"))
    text_ids = list({text_id for _pk, text_id, _director in rows})
    _lock(text_ids)
    # A scored text must keep a biography, or its labels would be in no export.
    elsewhere = Biography.objects.filter(text__in=text_ids).exclude(source=source).values_list("text", flat=True)
    needed = _worked_on(source.project, text_ids, Q()).difference(elsewhere)
    removed = [pk for pk, text_id, _director in rows if text_id not in needed]
    Biography.objects.filter(pk__in=removed).only("pk").delete()
    corrections.remove_unused(text_ids, [director for _pk, _text, director in rows if director])
    # A short text that two directors had may now be one director's own.
    left_alone = Biography.objects.filter(text__in=text_ids, text__generic=True).values("director")
    grouping.regroup(source.project, Biography.objects.filter(director__in=left_alone))
    counts.update(removed=len(removed), spared=len(rows) - len(removed))


def _worked_on(project: Project, text_ids: Sequence[int], which_labels: Q) -> set[int]:
    labelled = Exists(Label.objects.filter(which_labels, text=OuterRef("pk")))
    ruled = Exists(Ruling.objects.filter(text=OuterRef("pk")))
    scored = Text.objects.filter(labelled | ruled, pk__in=text_ids).values_list("pk", flat=True)
    return foundations.built_on(project).intersection(text_ids).union(scored)


def _lock(text_ids: Sequence[int]) -> None:
    """As a save does, so that no label arrives between the look and the deletion."""
    list(Text.objects.filter(pk__in=text_ids).order_by("pk").select_for_update().values_list("pk"))
