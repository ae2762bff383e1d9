"""Works out all that an import would change, without writing. The preview and the import itself both use it."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import astuple

from django.utils.translation import gettext as _

from jobs.errors import Refusal
from labeling.intake import grouping, matching, names, near_copies, snapshot, wordings
from labeling.intake.entries import DEFAULT_ANNOTATOR, Entry, Options
from labeling.intake.identities import Companies, Directors
from labeling.intake.report import Outcome, Report
from labeling.intake.scores import Scores
from labeling.intake.snapshot import Firm, Record, Wording
from labeling.models import Project, Split

CORRECTABLE = ["text", "director", "company", "year", "reference", "gender", "director_type"]


class Plan:
    def __init__(self, project: Project, entries: Sequence[Entry], options: Options, report: Report) -> None:
        self.project, self.report = project, report
        self.revision = snapshot.revision(project)
        self.corpus = snapshot.whole(project)
        self.scores = Scores(project, options.annotator or DEFAULT_ANNOTATOR)
        self.companies = Companies(self.corpus)
        self.added: dict[Record, Entry] = {}
        self.corrected: dict[Record, tuple[Record, Entry]] = {}  # With how each was, and the row that corrects it.
        self.met: set[int] = set()  # The ids of the stored biographies that the files mention.
        self.listed: dict[Firm, None] = {}  # In a table of companies.
        self._asking: list[tuple[Entry, Wording]] = []  # The rows that name a split.
        self._take_biographies([entry for entry in entries if entry.text])
        self._take_scores([entry for entry in entries if not entry.text and entry.tenths])
        self._take_companies([entry for entry in entries if not entry.text and not entry.tenths])
        self.biographies = [*self.corpus.biographies, *self.added]
        self.regrouped = self._settle_splits()
        revised = sum(bool(mark.pk) for mark in self.scores.planned.values())
        report.counts.update(
            labels_added=len(self.scores.planned) - revised,
            labels_updated=revised,
            companies_added=len(self.new_companies()),
            companies_updated=len(self.companies.before),
        )

    def new_companies(self) -> list[Firm]:
        used = dict.fromkeys(biography.company for biography in [*self.added, *self.corrected]) | self.listed
        return [firm for firm in used if firm and not firm.pk]

    def reworded(self) -> list[tuple[Wording, Wording]]:
        return [(old.text, new.text) for new, (old, _entry) in self.corrected.items() if old.text is not new.text]

    def _take_biographies(self, entries: Sequence[Entry]) -> None:
        rows = self._rows(entries)
        stored = matching.match(list(rows), self.corpus.biographies)
        for row, (entry, *repeats) in rows.items():
            if biography := stored.get(row):
                self.met.add(biography.pk)
                if row.text is not biography.text and not self.scores.may_reword(biography.text, row.text):
                    cause = _("The text differs from the one that experts have worked on or are scoring, which stays.")
                    for held_back in (entry, *repeats):
                        self.report.note(Outcome.KEPT, held_back.place, cause)
                    continue
                changes = self._correct(biography, row, entry)
            else:
                self.added[row], changes = entry, []
            self.report.counts["repaired"] += bool(entry.original and (not biography or "text" in changes))
            self._conclude(entry, row.text, changes, is_new=not biography)
            annotators = {entry.annotator}
            for repeat in repeats:
                self._conclude(repeat, row.text, [], is_new=not biography and repeat.annotator not in annotators)
                annotators.add(repeat.annotator)

    def _rows(self, entries: Sequence[Entry]) -> dict[Record, list[Entry]]:
        """Each distinct biography, with the entries that give it: one for each expert, as a rule."""
        directors, firms = Directors(self.corpus, self.report), dict[Entry, Firm | None]()
        texts = {text.digest: text for text in self.corpus.texts.values()}
        # Rows with a tax id go first, so that their order does not decide which company the others mean.
        for entry in sorted(entries, key=lambda entry: not entry.nif):
            try:
                firms[entry] = self.companies.find(entry)
            except Refusal as refusal:
                self.report.note(Outcome.REFUSED, entry.place, refusal)
        distinct: dict[Hashable, Record] = {}
        rows = defaultdict[Record, list[Entry]](list)
        for entry in filter(firms.__contains__, entries):
            if (digest := wordings.digest(entry.text)) not in texts:
                texts[digest] = wordings.new(entry.text, digest)
            text, firm = texts[digest], firms[entry]
            try:
                self.scores.check(entry, text)
            except Refusal as refusal:
                self.report.note(Outcome.REFUSED, entry.place, refusal)
                continue
            identity = (text, directors.find(entry, text, firm), firm, entry.year, entry.id)
            row = Record(0, *identity, entry.gender, entry.director_type, entry.name, entry.company)
            rows[distinct.setdefault(identity, row)].append(entry)
        return rows

    def _correct(self, biography: Record, row: Record, entry: Entry) -> list[str]:
        """Returns the fields that change. An empty cell erases nothing."""
        changes = [name for name in CORRECTABLE if (value := getattr(row, name)) and value != getattr(biography, name)]
        if "reference" in changes and row.reference == biography.file_id:
            changes.remove("reference")
        if changes:
            self.corrected[biography] = (copy(biography), entry)
        if "text" in changes:
            self.scores.carry(biography.text, row.text)
        for name in changes + ["spelling"] * ("director" in changes) + ["company_spelling"] * ("company" in changes):
            setattr(biography, name, getattr(row, name))
        return changes

    def _conclude(self, entry: Entry, text: Wording, changes: list[str], *, is_new: bool) -> None:
        if entry.split:
            self._asking.append((entry, text))
            text.declared = tuple({*text.declared, entry.split})
        scores = self.scores.take(entry, text)
        if scores == Outcome.KEPT:
            cause = _("The expert saved other scores for this text here, and those stay.")
            self.report.note(Outcome.KEPT, entry.place, cause)
        if is_new:
            self.report.count(Outcome.ADDED, entry.place)
        elif changes or scores == Outcome.UPDATED:
            self.report.note(Outcome.UPDATED, entry.place, _describe(changes, scores == Outcome.UPDATED))
        elif scores != Outcome.KEPT:
            self.report.count(Outcome.PRESENT, entry.place)

    def _take_scores(self, entries: Sequence[Entry]) -> None:
        by_id = defaultdict[str, list[Record]](list)
        for biography in [*self.corpus.biographies, *self.added] if entries else ():
            if biography.pk or biography.reference:
                by_id[biography.file_id].append(biography)
        for entry in entries:
            try:
                if not (found := by_id[entry.id]):
                    raise Refusal(_("It has no text, and no biography has the id %(id)s.") % {"id": entry.id})
                if any(other.text is not found[0].text for other in found):
                    raise Refusal(_("Several biographies have the id %(id)s. Add their texts.") % {"id": entry.id})
                self.scores.check(entry, found[0].text)
            except Refusal as refusal:
                self.report.note(Outcome.REFUSED, entry.place, refusal)
            else:
                self.met.update(biography.pk for biography in found if biography.pk)
                self._conclude(entry, found[0].text, [], is_new=False)

    def _take_companies(self, entries: Sequence[Entry]) -> None:
        given: dict[str, Entry] = {}
        for entry in entries:
            try:
                first = given.setdefault(entry.nif or names.company_key(entry.company), entry)
                if any(a and b and a != b for a, b in ((first.sector, entry.sector), (first.isin, entry.isin))):
                    raise Refusal(_("Row %(row)s gives this company another sector or ISIN.") % first.place._asdict())
                firm = self.companies.find(entry)
            except Refusal as refusal:
                self.report.note(Outcome.REFUSED, entry.place, refusal)
                continue
            assert firm
            self.listed[firm] = None
            if not firm.pk:
                self.report.count(Outcome.ADDED, entry.place)
            elif astuple(self.companies.before.get(firm, firm)) != astuple(firm):
                self.report.note(Outcome.UPDATED, entry.place, _("The company's details change."))
            else:
                self.report.count(Outcome.PRESENT, entry.place)

    def _settle_splits(self) -> list[grouping.Node]:
        texts = list(dict.fromkeys(biography.text for biography in self.biographies))
        before = {text: text.split for text in texts if text.pk}
        linked = [(old, new) for old, new in self.reworded() if not old.generic and matching.is_revision(old, new)]
        changed = grouping.settle(self.project, self.biographies, linked, near_copies.candidates(texts))
        self.report.counts["moved"] = sum(text.split != split for text, split in before.items())
        for entry, text in self._asking:
            if entry.split not in (text.split, grouping.TRAIN_OR_VALIDATION):
                cause = _("Its split is “%(split)s”: the text, its director or a near copy of it is there.")
                self.report.note(Outcome.WARNING, entry.place, cause % {"split": Split(text.split).label})
        return changed


def _describe(changes: Sequence[str], has_scores: bool) -> str:
    titles = {
        "text": _("Text"),
        "director": _("Director"),
        "company": _("Company"),
        "year": _("Year"),
        "reference": "Id",
        "gender": _("Gender"),
        "director_type": _("Director type"),
    }
    return ", ".join([titles[name] for name in changes] + [_("Scores")] * has_scores)
