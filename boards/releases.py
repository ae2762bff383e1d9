"""Freezing a panel, so that it can be reproduced years later."""

from collections.abc import Collection
from dataclasses import asdict

from django.db import IntegrityError, transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from boards import panel, sep, tables
from boards.models import FrozenTable, Release
from jobs.errors import Refusal
from jobs.running import Work
from labeling import audit
from labeling.exports import Column, Table
from labeling.models import Director, Membership, Project
from modeling import predictions, versions
from modeling.background import model_job, project_of

FROZEN = ("sep", "scores", "final", "labels")
TRIES = 5


@transaction.atomic
def start(member: Membership, name: str, selection: sep.Selection) -> Release:
    project, name = member.project, name.strip()
    if not 0 < len(name) <= 100 or not name.isprintable():
        raise Refusal(_("Give the release a name of up to 100 characters."))
    project.releases.filter(name=name, market=None).exclude(job__state__in=["queued", "running"]).delete()
    fields = {
        "version": versions.active(project),
        "selection": asdict(selection),
        "dimension_rows": project.dimension_rows,
    }
    try:
        with transaction.atomic():
            release = project.releases.create(name=name, created_by=member.user, **fields)
    except IntegrityError:
        raise Refusal(_("There is already a release of this name, and a release never changes.")) from None
    release.job = freeze.enqueue(project.pk, user=member.user, release_id=release.pk)
    release.save()
    audit.record(member, gettext_noop("Froze the release “%(name)s”"), name=name)
    return release


@model_job(gettext_lazy("Freezing a release"))
def freeze(work: Work, release_id: int) -> None:
    """Experts are not locked out meanwhile. If one saves, the tables would not agree, so they are read again."""
    release, project = Release.objects.get(pk=release_id), project_of(work)
    if release.market is not None:
        return
    project.active_version = release.version.number if release.version else None  # As the manager saw it.
    request = tables.Request(project, selection=sep.Selection(**release.selection))
    for _try in range(TRIES):
        before = panel.stamps(project)[:2]
        if release.version:
            predictions.complete(release.version, work.report)
        market = sep.market(sep.boards(panel.load(project), request.selection), request.selection.periods)
        frozen = [_frozen(release, name, tables.EXPORTS[name].table(request)) for name in FROZEN]
        if panel.stamps(project)[:2] == before:
            with work.still_mine():
                FrozenTable.objects.bulk_create(frozen)
                release.market = market | {"selection": tables.describe_selection(project, request.selection)}
                release.save(update_fields=["market"])
            return
    raise Refusal(_("Labels kept changing while the release was being frozen. Try again when nobody is scoring."))


def table(release: Release, name: str, hidden: Collection[int]) -> Table:
    stored = get_object_or_404(release.tables, name=name)
    blind = {file_id for _text, file_id in tables.file_ids(release.project, text__in=hidden)}
    rows = stored.rows if name == "sep" else [row for row in stored.rows if row[0] not in blind]
    return Table(name, [Column(*column) for column in stored.columns], rows, stored.notes)


def forget(project: Project, director: Director) -> None:
    """Takes a person's rows out of every release. The means over boards stay as they were published."""
    ids = {file_id for _text, file_id in tables.file_ids(project, director=director)}
    for release in project.releases.all():
        for stored in release.tables.exclude(name="sep"):
            kept = [row for row in stored.rows if row[0] not in ids and row[1] != director.name]
            release.erased_rows += len(stored.rows) - len(kept)
            FrozenTable.objects.filter(pk=stored.pk).update(rows=kept)
        release.save(update_fields=["erased_rows"])


def _frozen(release: Release, name: str, live: Table) -> FrozenTable:
    notes = [
        _("Release “%(name)s”, frozen on %(day)s.") % {"name": release.name, "day": release.created_at.date()},
        *live.notes,
    ]
    columns = [[column.name, column.type, column.description] for column in live.columns]
    return FrozenTable(release=release, name=name, columns=columns, notes=notes, rows=list(live.rows))
