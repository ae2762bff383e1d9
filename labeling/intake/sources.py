"""Reads each of an import's files into entries, as what its content shows it to be."""

from collections import Counter
from itertools import islice
from pathlib import Path

from django.utils.translation import gettext as _

from jobs.errors import Refusal
from jobs.running import Work
from labeling.intake import columns, entries, grids, reading
from labeling.intake.cleaning import one_line
from labeling.intake.cnmv import reports
from labeling.intake.entries import Entry, Options
from labeling.intake.report import Outcome, Place, Report
from labeling.models import Import

PREVIEW_TABLES, PREVIEW_ROWS, PREVIEW_LENGTH = 10, 6, 200
PREVIEW_EXTRACTS = 200


class Reader:
    def __init__(self, source: Import, options: Options, work: Work) -> None:
        self.entries: list[Entry] = []
        self.report = Report()
        self._source, self._options, self._work = source, options, work
        self._labels, self._reports = list[str](), Counter[str]()

    def read(self, name: str, path: Path) -> None:
        try:
            if reports.is_report(path):
                self._read_report(name, path)
            elif members := reports.in_archive(path):
                for number, (inner, copy) in enumerate(reports.unpacked(path, members)):
                    self._work.report(_("Reading"), number, len(members))
                    self._read_report(inner, copy)
            else:
                self._read_table(name, path)
        except Refusal as refusal:
            self.report.blocked = True
            self.report.note(Outcome.REFUSED, Place(name), refusal)
            if isinstance(refusal, reading.SeveralSheets):
                self.report.sheets += refusal.sheets
        grids.check_size(len(self.entries), 1)

    def finish(self) -> None:
        """A choice for a column that no file has is a slip, and zero rows are no success."""
        self.report.extracts = [
            {"name": entry.name, "type": entry.director_type, "text": entry.text, **entry.place._asdict()}
            for entry in islice((entry for entry in self.entries if entry.place.page), PREVIEW_EXTRACTS)
        ]
        if self.report.blocked:
            return
        try:
            columns.check_known(self._options.columns, self._labels)
            if not self.entries and not self.report.counts[Outcome.REFUSED]:
                raise Refusal(_("No row has a biography or scores."))
        except Refusal as refusal:
            self.report.blocked = True
            self.report.note(Outcome.REFUSED, Place(self._source.title), refusal)

    def _read_report(self, name: str, path: Path) -> None:
        """One that cannot be read is refused like a row, so that the others can be imported without it."""
        self._reports[name] += 1
        name += f" #{self._reports[name]}" * (self._reports[name] > 1)
        try:
            self.entries += reports.read(self._source, name, path, self.report)
        except Refusal as refusal:
            self.report.note(Outcome.REFUSED, Place(name), refusal)

    def _read_table(self, name: str, path: Path) -> None:
        project, chosen = self._source.project, self._options.columns
        table = reading.read_table(path, self._options.sheet)
        labels, roles = table.labels, columns.roles(table, project.dimensions, chosen)
        self._labels += labels
        self.report.sheets += table.sheets
        if len(self.report.tables) < PREVIEW_TABLES:
            rows = [[one_line(cell[:PREVIEW_LENGTH]) for cell in row] for row in table.rows[:PREVIEW_ROWS]]
            about = {"file": name, "sheet": table.sheet, "count": len(table.rows), "columns": labels, "roles": roles}
            self.report.tables.append(about | {"numbers": table.numbers[:PREVIEW_ROWS], "rows": rows})
        positions = columns.positions(table, roles, project.dimensions, chosen)
        self.entries += entries.from_table(table, name, positions, project.keys, self.report)
        unused = [
            label
            for position, label in enumerate(labels)
            if roles[position] == columns.IGNORE and label not in chosen and any(row[position] for row in table.rows)
        ]
        if unused:
            cause = _("These columns are not imported: %(columns)s.") % {"columns": ", ".join(unused)}
            self.report.note(Outcome.WARNING, Place(name), cause)
