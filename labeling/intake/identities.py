"""Finds the director and the company that a row means."""

from collections import defaultdict
from copy import copy
from functools import cache

from django.utils.translation import gettext as _

from jobs.errors import Refusal
from labeling import searching
from labeling.intake import names
from labeling.intake.entries import Entry
from labeling.intake.report import Outcome, Report
from labeling.intake.snapshot import Firm, Person, Record, Snapshot, Wording


class Directors:
    def __init__(self, corpus: Snapshot, report: Report) -> None:
        self._report, self._key = report, cache(names.person_key)
        self._by_key = defaultdict[str, dict[Person, None]](dict)
        self._biographies = defaultdict[Person, list[Record]](list)
        for person in corpus.directors.values():
            person.key = self._key(person.name)
            self._by_key[person.key][person] = None
        for biography in corpus.biographies:
            if biography.director:
                self._biographies[biography.director].append(biography)
                if biography.spelling:
                    self._by_key[self._key(biography.spelling)][biography.director] = None

    def find(self, entry: Entry, text: Wording, company: Firm | None) -> Person | None:
        if not entry.name:
            return None
        key = self._key(entry.name)
        if not (namesakes := self._by_key[key]):
            namesakes[Person(0, entry.name, "", key)] = None
        if len(namesakes) == 1:
            return next(iter(namesakes))
        fits = {person: self._fit(person, text, company, entry.year) for person in namesakes}
        best, second = sorted(fits, key=fits.__getitem__, reverse=True)[:2]
        if fits[best] == fits[second]:
            cause = _("Several directors have this name. It goes to the first: move it under Aliases if that is wrong.")
            self._report.note(Outcome.WARNING, entry.place, cause)
        return best

    def _fit(self, person: Person, text: Wording, company: Firm | None, year: int | None) -> tuple[bool, ...]:
        fits = (
            (row.text is text, company is not None and row.company is company, row.text is text and row.year == year)
            for row in self._biographies[person]
        )
        return max(fits, default=(False, False, False))


class Companies:
    """A tax id decides. Without one, the name does."""

    def __init__(self, corpus: Snapshot) -> None:
        self.before: dict[Firm, Firm] = {}  # How the stored companies that have been changed were.
        self._key = cache(names.company_key)
        self._by_nif = {firm.nif: firm for firm in corpus.companies.values() if firm.nif}
        self._by_key = defaultdict[str, dict[Firm, None]](dict)
        self._last_year = defaultdict[Firm, int](int)
        for firm in corpus.companies.values():
            self._by_key[self._key(firm.name)][firm] = None
        for biography in corpus.biographies:
            if firm := biography.company:  # type: ignore[assignment]
                self._by_key[self._key(biography.company_spelling or firm.name)][firm] = None
                self._last_year[firm] = max(self._last_year[firm], biography.year or 0)

    def find(self, entry: Entry) -> Firm | None:
        if not entry.company and not entry.nif:
            return None
        named = self._by_key[self._key(entry.company)] if entry.company else {}
        firm = self._by_nif.get(entry.nif)
        if firm is None:
            possible = [firm for firm in named if not (firm.nif and entry.nif)]
            if len(possible) > 1:
                raise Refusal(_("Several companies have had this name. Give the row its tax id."))
            name = entry.company or entry.nif
            firm = possible[0] if possible else Firm(0, name, searching.words(name))
            if entry.nif:
                self._by_nif[entry.nif] = firm
        if entry.company:
            self._name(firm, entry)
            named[firm] = None
        for field in ("nif", "sector", "isin"):
            # Biographies only fill gaps, as their years may disagree. The table of companies has the last word.
            if (value := getattr(entry, field)) and not (entry.text and getattr(firm, field)):
                self._set(firm, field, value)
        return firm

    def _name(self, firm: Firm, entry: Entry) -> None:
        """A company goes by its latest name, and is found by all of them."""
        if entry.company != firm.name and self._key(entry.company) != self._key(firm.name):
            self._set(firm, "search", searching.words(f"{firm.search} {entry.company}"))
            is_latest = (entry.year or 0) > self._last_year[firm] or not entry.text
            if entry.nif and (is_latest or firm.name == firm.nif):
                self._set(firm, "name", entry.company)
        self._last_year[firm] = max(self._last_year[firm], entry.year or 0)

    def _set(self, firm: Firm, field: str, value: str) -> None:
        if getattr(firm, field) != value:
            if firm.pk and firm not in self.before:
                self.before[firm] = copy(firm)
            setattr(firm, field, value)
