"""Texts that experts' work in the apps above this one rests on. No import or undoing may remove them."""

from typing import Any

from django.dispatch import Signal

from labeling.models import Project

# Each receiver returns the ids of such texts of `project`.
who_builds_on = Signal()


def built_on(project: Project) -> set[int]:
    answers: list[Any] = who_builds_on.send(Project, project=project)
    return {pk for _receiver, found in answers for pk in found}
