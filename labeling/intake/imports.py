"""An import from upload to done. Pages, the API and the command all go through here."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from copy import deepcopy
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from jobs import kinds
from jobs.errors import Conflict, Refusal
from jobs.running import Watcher, Work
from labeling import audit
from labeling.intake import columns, uploads
from labeling.intake.cleaning import one_line
from labeling.intake.entries import Options
from labeling.intake.limits import MAX_FILES, check_file_size
from labeling.intake.report import Outcome, Report, describe
from labeling.models import Import, Membership, Project

DRAFTS_LAST = timedelta(days=7)
PLANS_TRIED = 5
CAUSES_SHOWN = 10


def upload(member: Membership, files: Sequence["File[bytes]"], options: Options, *, preview: bool) -> Import:
    for file in files:
        check_file_size(file.size)
    for forgotten in member.project.imports.filter(
        state=Import.State.DRAFT, created_at__lt=timezone.now() - DRAFTS_LAST
    ):
        discard(forgotten)
    source = _create(member, [file.name or "" for file in files], options)
    uploads.store(source, files)
    return start(member, source, options, preview=preview)


@transaction.atomic
def start(member: Membership, source: Import, options: Options, *, preview: bool) -> Import:
    """Has a worker preview a draft with these options, or import it."""
    source = Import.objects.select_for_update().get(pk=source.pk)
    if source.state != Import.State.DRAFT or source.is_busy:
        raise Conflict(_("This import is under way or has already been done."))
    source.options = _checked(source.project, options)
    source.job = take_in.enqueue(source.project_id, user=member.user, pk=source.pk, preview=preview)
    source.save(update_fields=["options", "job"])
    return source


def import_here(
    actor: Membership | Project,
    paths: dict[str, Path],
    options: Options,
    *,
    preview: bool = False,
    watch: Watcher | None = None,
) -> Import:
    """Imports local files, by name, in this process. A preview or a failure leaves nothing behind."""
    source = _create(actor, list(paths), options)
    local = [str(path.resolve()) for path in paths.values()]
    source.job = take_in.create(source.project_id, user=source.created_by, pk=source.pk, preview=preview, paths=local)
    source.save(update_fields=["job"])
    try:
        kinds.run_here(source.job, watch)
    finally:
        source.refresh_from_db()
        if source.state == Import.State.DRAFT:
            discard(source)
    return source


def discard(source: Import) -> None:
    if source.job:
        kinds.cancel(source.job)
    if not Import.objects.filter(pk=source.pk, state=Import.State.DRAFT).delete()[0]:
        raise Conflict(_("This import has been done. It can be undone, but not discarded."))
    uploads.remove(uploads.folder(source))


def actor_of(source: Import, work: Work) -> Membership | Project:
    """Who the audit trail names."""
    return source.project.memberships.filter(user=work.job.created_by_id).first() or source.project


@kinds.job(gettext_lazy("Importing"))
def take_in(work: Work, pk: int, preview: bool, paths: Sequence[str] = ()) -> dict[str, int]:
    # Imported here, so that the web process loads neither NumPy nor the readers.
    from labeling.intake import planning, sources, writing

    source = Import.objects.select_related("project").get(pk=pk)
    if source.state != Import.State.DRAFT:  # A worker died just after the commit.
        uploads.remove_files(source)
        return source.counts
    options = Options(**source.options)
    with _without_garbage_collection():
        reader = sources.Reader(source, options, work)
        for number, name in enumerate(source.files):
            work.report(_("Reading"), number, len(source.files))
            with nullcontext(Path(paths[number])) if paths else uploads.local_copy(source, number) as path:
                reader.read(name, path)
        reader.finish()
        for _attempt in range(PLANS_TRIED):
            work.report(_("Comparing with what is there"), 1, 3)
            plan = planning.Plan(source.project, reader.entries, options, report := deepcopy(reader.report))
            source.counts, source.report = report.totals(), report.details()
            if (obstacle := _obstacle(source, report, options)) or preview:
                with work.still_mine():
                    source.save(update_fields=["counts", "report"])
                if obstacle and not preview:
                    raise obstacle
                return source.counts
            work.report(_("Saving"), 2, 3)
            source.state, source.report = Import.State.DONE, source.report | {"tables": [], "extracts": []}
            try:
                writing.write(plan, source, lambda: _recorded(source, work))
            except writing.Stale:
                continue
            uploads.remove_files(source)
            return source.counts
    raise Refusal(_("The project kept changing during the import, so nothing was imported. Try again."))


@contextmanager
def _recorded(source: Import, work: Work) -> Iterator[None]:
    with work.still_mine():
        yield
        message = gettext_noop("Made import %(number)s: %(added)s rows added and %(updated)s updated")
        counts = {name: source.counts[name] for name in ("added", "updated")}
        audit.record(actor_of(source, work), message, number=source.pk, **counts)


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """It would go over the same millions of live objects many times, for a third of the import's time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _obstacle(source: Import, report: Report, options: Options) -> Refusal | None:
    refused = report.counts[Outcome.REFUSED]
    has_others = any(report.counts[name] for name in (Outcome.ADDED, Outcome.UPDATED, Outcome.PRESENT, Outcome.KEPT))
    if not refused or (options.skip_refused and has_others and not report.blocked):
        return None
    causes = [describe(note) for note in source.report["notes"][: min(refused, CAUSES_SHOWN)]]
    if refused > CAUSES_SHOWN:
        causes.append(_("And %(count)s more.") % {"count": refused - CAUSES_SHOWN})
    return Refusal("\n".join([_("Nothing was imported."), *causes]))


def _create(actor: Membership | Project, names: Sequence[str], options: Options) -> Import:
    project, user = (actor.project, actor.user) if isinstance(actor, Membership) else (actor, None)
    if not 0 < len(names) <= MAX_FILES:
        raise Refusal(_("An import takes from 1 to %(most)s files.") % {"most": f"{MAX_FILES:,}"})
    files: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        shown = one_line(name)[-200:]
        files[f"{shown} #{number}" if shown in files else shown] = None
    return Import.objects.create(
        project=project, created_by=user, files=list(files), options=_checked(project, options)
    )


def _checked(project: Project, options: Options) -> dict[str, Any]:
    known = columns.choices(project.dimensions)
    chosen = {label: columns.SCORE + role if role in project.keys else role for label, role in options.columns.items()}
    if unknown := [role for role in chosen.values() if role not in known]:
        raise Refusal(
            _("%(role)s is not something that a column can hold. Use one of: %(known)s.")
            % {"role": unknown[0], "known": ", ".join([*columns.ROLES, *project.keys])}
        )
    chosen = {one_line(label): role for label, role in chosen.items()}
    return asdict(options) | {"annotator": one_line(options.annotator), "columns": chosen}
