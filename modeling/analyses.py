"""Slow questions whose latest answer is kept: somebody asks, a worker answers, and a page shows it."""

from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from jobs.kinds import Kind
from jobs.models import Job
from jobs.running import Work
from labeling.models import Membership, Project
from modeling.models import Analysis


@dataclass(frozen=True)
class Question:
    """`name` tells this question's answers from those of another, or about another version."""

    project: Project
    name: str
    kind: Kind

    @property
    def answer(self) -> Analysis | None:
        return self.project.analyses.filter(name=self.name).first()

    @property
    def job(self) -> Job | None:
        return self.kind.latest(f"{self.project.pk}:{self.name}")

    def ask(self, member: Membership, **payload: Any) -> Job:
        if (job := self.job) and job.is_open:
            return job
        return self.kind.enqueue(self.project.pk, key=f"{self.project.pk}:{self.name}", user=member.user, **payload)

    def keep(self, work: Work, result: Any) -> None:
        with work.still_mine():
            Analysis.objects.update_or_create(
                project=self.project, name=self.name, defaults={"result": result, "made_at": timezone.now()}
            )
