"""The looser matches between names, found by a worker whenever the corpus has changed."""

from collections import defaultdict

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from jobs import kinds
from jobs.models import Job
from jobs.running import Work
from labeling import bulk
from labeling.intake import names, resemblance, snapshot
from labeling.models import Biography, Ledger, Project, Proposal

MAX_PROPOSALS = 20_000


def waiting(project: Project) -> QuerySet[Proposal]:
    found = Proposal.objects.filter(project=project, dismissed=False)
    return found.select_related("director", "other_director", "company", "other_company")


def are_current(project: Project) -> bool:
    ledger = Ledger.objects.filter(project=project).first()
    return ledger is None or ledger.searched_revision == ledger.revision


def searching(project: Project) -> Job | None:
    """The job that brings the proposals up to date, if they are not."""
    if are_current(project):
        return None
    key = f"{project.pk}/{snapshot.revision(project)}"
    job = search.latest(key)
    return job if job and job.state != Job.State.CANCELLED else search.enqueue(project.pk, key=key)


@kinds.job(gettext_lazy("Looking for aliases"))
def search(work: Work) -> int:
    project = Project.objects.get(pk=work.job.project_id or 0)
    revision = snapshot.revision(project)
    work.report(_("Looking for aliases"), 0, 0)
    people = {pk: names.person_key(name) for pk, name in project.directors.values_list("pk", "name")}
    firms = project.companies.values_list("pk", "name", "nif")
    has_nif = {pk for pk, _name, nif in firms if nif}
    companies = resemblance.companies({pk: names.company_key(name) for pk, name, _nif in firms})
    found = {
        "director": resemblance.people(people, _sharing_a_group(project, people)),
        "company": {pair: reason for pair, reason in companies.items() if not has_nif.issuperset(pair)},
    }
    with work.still_mine():
        # If the corpus has changed meanwhile, some of these may be gone, and the next look starts another search.
        if Ledger.objects.filter(project=project, revision=revision).update(searched_revision=revision):
            for kind, pairs in found.items():
                _store(project, kind, pairs)
    return sum(map(len, found.values()))


def _sharing_a_group(project: Project, people: dict[int, str]) -> list[list[int]]:
    groups = defaultdict(set)
    telling = Biography.objects.filter(project=project, text__generic=False)
    for group, director in telling.values_list("text__group", "director").iterator():
        if director in people:
            groups[group].add(director)
    return [list(directors) for directors in groups.values() if len(directors) > 1]


def _store(project: Project, kind: str, pairs: dict[tuple[int, int], str]) -> None:
    """Proposals that still hold keep their ids, as a page that is open refers to them."""
    stored = Proposal.objects.filter(project=project, **{f"{kind}__isnull": False})
    rows = stored.values_list(kind, f"other_{kind}", "pk")
    known = {(min(first, second), max(first, second)): pk for first, second, pk in rows}
    for ids in bulk.chunks([pk for pair, pk in known.items() if pair not in pairs]):
        stored.filter(pk__in=ids, dismissed=False).delete()
    new = [(*pair, str(pairs[pair])) for pair in sorted(pairs)[:MAX_PROPOSALS] if pair not in known]
    bulk.insert(Proposal, [kind, f"other_{kind}", "reason"], new, project=project.pk)
