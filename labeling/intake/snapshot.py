"""A project's corpus in memory, where an import is planned. A `pk` of 0 marks what is not stored yet.

These are not model instances, which take ten times as long to make.
"""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import F, QuerySet

from labeling.models import Biography, Company, Director, Ledger, Project, Text


@dataclass(slots=True, eq=False)
class Wording:
    pk: int
    digest: str
    generic: bool
    group: int | None
    split: str
    search: str = ""
    content: str = ""  # Only of those that a file brings.
    declared: tuple[str, ...] = ()  # The splits that its rows ask for.


@dataclass(slots=True, eq=False)
class Person:
    pk: int
    name: str
    split: str
    key: str = ""


@dataclass(slots=True, eq=False)
class Firm:
    pk: int
    name: str
    search: str = ""
    nif: str = ""
    sector: str = ""
    isin: str = ""


@dataclass(slots=True, eq=False)
class Record:
    """A biography."""

    pk: int
    text: Wording
    director: Person | None
    company: Firm | None
    year: int | None
    reference: str
    gender: str
    director_type: str
    spelling: str
    company_spelling: str

    @property
    def file_id(self) -> str:
        """The id that an export gives it."""
        return self.reference or str(self.pk)


@dataclass
class Snapshot:
    texts: dict[int, Wording] = field(default_factory=dict)
    directors: dict[int, Person] = field(default_factory=dict)
    companies: dict[int, Firm] = field(default_factory=dict)
    biographies: list[Record] = field(default_factory=list)


PLAIN_FIELDS = ["year", "reference", "gender", "director_type", "spelling", "company_spelling"]
FIRM_FIELDS = ["name", "search", "nif", "sector", "isin"]


def whole(project: Project) -> Snapshot:
    texts = Text.objects.filter(project=project)
    return _load(
        texts.values_list("pk", "digest", "generic", "group", "split", "search"),
        Director.objects.filter(project=project),
        Company.objects.filter(project=project),
        Biography.objects.filter(project=project),
    )


def around(project: Project, biographies: QuerySet[Biography]) -> Snapshot:
    """The groups that these biographies' texts are in, with everyone who has a text in them."""
    texts = Text.objects.filter(project=project, group__in=biographies.values("text__group"))
    linked = Biography.objects.filter(text__in=texts)
    return _load(
        texts.values_list("pk", "digest", "generic", "group", "split"),
        Director.objects.filter(pk__in=linked.values("director")),
        Company.objects.none(),
        linked,
    )


def _load(
    texts: QuerySet[Any, Any], directors: QuerySet[Director], companies: QuerySet[Company], biographies: QuerySet[Any]
) -> Snapshot:
    found = Snapshot(
        {row[0]: Wording(*row) for row in texts.order_by("pk").iterator()},
        {row[0]: Person(*row) for row in directors.order_by("pk").values_list("pk", "name", "split")},
        {row[0]: Firm(*row) for row in companies.order_by("pk").values_list("pk", *FIRM_FIELDS)},
    )
    rows = biographies.order_by("pk").values_list("pk", "text", "director", "company", *PLAIN_FIELDS)
    for pk, text, director, company, *plain in rows.iterator():
        if text in found.texts:  # Else it came while this was being read, and the revision will tell.
            related = (found.texts[text], found.directors.get(director), found.companies.get(company))
            found.biographies.append(Record(pk, *related, *plain))
    return found


def revision(project: Project) -> int:
    return Ledger.objects.get_or_create(project=project)[0].revision


def begin_change(project: Project) -> int:
    """Call it first in any transaction that changes the corpus: it waits for others. Returns the revision before."""
    before = Ledger.objects.select_for_update().get_or_create(project=project)[0].revision
    Ledger.objects.filter(project=project).update(revision=F("revision") + 1)
    return before
