"""Plans the labels that a file brings. It may correct what a file gave, but never what an expert saved."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _

from jobs.errors import Refusal
from labeling.intake import foundations, matching
from labeling.intake.entries import Entry
from labeling.intake.limits import MAX_ANNOTATORS
from labeling.intake.report import Outcome
from labeling.intake.snapshot import Wording
from labeling.models import Label, Lease, Project, Ruling


@dataclass(slots=True, eq=False)
class Mark:
    """A label, as a snapshot holds it."""

    pk: int
    tenths: tuple[int, ...]
    assisted: bool
    saved_at: datetime | None
    imported: bool = True
    revision: int = 1


class Scores:
    def __init__(self, project: Project, default_annotator: str) -> None:
        self.planned: dict[tuple[Wording, str], Mark] = {}  # By text and annotator. With a `pk`, it is a revision.
        self.stored = defaultdict[int, dict[str, Mark]](dict)
        self._default, self._usernames = default_annotator, dict[str, str]()
        self._given: dict[tuple[Wording, str], Entry] = {}
        fields = ("text", "annotator__username", "pk", "tenths", "assisted", "imported", "revision")
        labels = Label.objects.filter(text__project=project).values_list(*fields)
        for text_id, username, pk, tenths, assisted, imported, revision in labels.iterator():
            self.stored[text_id][username] = Mark(pk, tuple(tenths), assisted, None, imported, revision)
        ruled = Ruling.objects.filter(text__project=project).values_list("text", flat=True)
        self._worked_on = foundations.built_on(project).union(ruled)
        leases = Lease.objects.filter(text__project=project, expires_at__gt=timezone.now())
        self._held = set(leases.values_list("text", flat=True))

    def check(self, entry: Entry, text: Wording) -> None:
        """A text is scored once for all its biographies, so one annotator's rows for it must agree."""
        if entry.tenths:
            first = self._given.setdefault((text, self._username(entry)), entry)
            if first.tenths != entry.tenths:
                raise Refusal(
                    _("Row %(row)s of %(file)s gives the same text other scores, under the same expert's name.")
                    % first.place._asdict()
                )

    def take(self, entry: Entry, text: Wording) -> str:
        """Returns what becomes of the row's scores."""
        if not entry.tenths:
            return Outcome.PRESENT
        username = self._username(entry)
        old = self.stored[text.pk].get(username) if text.pk else None
        if (old and old.tenths == entry.tenths) or (text, username) in self.planned:
            return Outcome.PRESENT
        if old and not old.imported:
            return Outcome.KEPT
        self.planned[text, username] = Mark(old.pk if old else 0, entry.tenths, bool(entry.assisted), entry.saved_at)
        return Outcome.UPDATED

    def may_reword(self, old: Wording, new: Wording) -> bool:
        """Whether a biography can take another text without losing a label, or giving one to words nobody scored."""
        marks = self.stored[old.pk]
        if old.pk in self._worked_on or not all(mark.imported for mark in marks.values()):
            return False
        all_given_anew = all((new, username) in self._given for username in marks)
        return (all_given_anew and old.pk not in self._held) or matching.is_revision(old, new)

    def carry(self, old: Wording, new: Wording) -> None:
        """Imported labels follow a small correction of their text."""
        for username, mark in self.stored[old.pk].items():
            if (new, username) not in self._given and username not in self.stored[new.pk]:
                self.planned[new, username] = Mark(0, mark.tenths, mark.assisted, None)

    def _username(self, entry: Entry) -> str:
        name = entry.annotator or self._default
        if name.lower() not in self._usernames:
            if len(self._usernames) >= MAX_ANNOTATORS:
                raise Refusal(_("The files name more than %(most)s experts.") % {"most": MAX_ANNOTATORS})
            user = User.objects.filter(username__iexact=name).first()
            self._usernames[name.lower()] = user.username if user else name
        return self._usernames[name.lower()]
