"""Removes what imports and merges hold of a person, beyond their biographies."""

from functools import partial

from django.db import transaction

from jobs.models import Job
from labeling.intake import imports, names, snapshot, uploads
from labeling.models import Correction, Director, Import, Merge, Project
from labeling.searching import words


def forget(project: Project, director: Director) -> None:
    """Call it in the transaction that deletes the director, before that.

    Imports that are not done yet are discarded, as there is no telling whom their files hold.
    """
    snapshot.begin_change(project)
    for draft in project.imports.filter(state=Import.State.DRAFT):
        imports.discard(draft)
    biographies = director.biographies.all()
    for source_id, file in set(biographies.filter(source_page__isnull=False).values_list("source", "source_file")):
        transaction.on_commit(partial(uploads.remove, uploads.pages_folder(source_id, file)))
    Merge.objects.filter(director=director).delete()
    corrections = Correction.objects.filter(source__project=project)
    corrections.filter(biography__director=director).delete()
    corrections.filter(before__row__director_id=director.pk).delete()
    # A note or a refusal may quote a cell.
    Job.objects.filter(project_id=project.pk, kind=imports.take_in.name).update(error="")
    spellings = {director.name, *biographies.exclude(spelling="").values_list("spelling", flat=True)}
    parts = [set(words(names.person_key(name)).split()) for name in spellings]
    for pk, report in project.imports.values_list("pk", "report"):
        notes = report.get("notes", [])
        kept = [note for note in notes if not _mentions(note["cause"], parts)]
        if len(kept) < len(notes):
            Import.objects.filter(pk=pk).update(report=report | {"notes": kept})


def _mentions(text: str, spellings: list[set[str]]) -> bool:
    found = set(words(text).split())
    return any(len(found & name) >= min(2, len(name)) for name in spellings if name)
