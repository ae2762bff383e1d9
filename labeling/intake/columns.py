"""What each column of a table holds: guessed from its header, or chosen by the user."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from jobs.errors import Refusal
from labeling.dimensions import Dimension
from labeling.intake.grids import Table
from labeling.intake.headers import DIMENSION_KEYS, MEANINGS, plain

IGNORE = "ignore"
SCORE = "score:"  # Followed by a dimension's key.
ROLES = {
    IGNORE: gettext_lazy("Not imported"),
    "text": gettext_lazy("Biography"),
    "name": gettext_lazy("Name"),
    "surname": gettext_lazy("Surname"),
    "company": gettext_lazy("Company"),
    "nif": gettext_lazy("Tax id"),
    "sector": gettext_lazy("Sector"),
    "isin": "ISIN",
    "year": gettext_lazy("Year"),
    "gender": gettext_lazy("Gender"),
    "director_type": gettext_lazy("Director type"),
    "id": "Id",
    "split": pgettext_lazy("column", "Split"),
    "annotator": gettext_lazy("Expert"),
    "assisted": gettext_lazy("Saw a suggestion"),
    "saved_at": gettext_lazy("Time of the label"),
}
JOINED = {"text", "surname"}  # These may take several columns.
STAND_INS = {"date": "year", "text_part": "text"}  # Used only when the column itself is absent.


def choices(dimensions: Sequence[Dimension]) -> dict[str, str]:
    scores = {SCORE + row.key: row.key for row in dimensions}
    return {role: str(title) for role, title in ROLES.items()} | scores


def roles(table: Table, dimensions: Sequence[Dimension], chosen: Mapping[str, str]) -> list[str]:
    """A role for each column. `chosen`, by label, overrules the guesses and takes their roles from them."""
    guesses = [IGNORE if role in chosen.values() else role for role in _guesses(table, dimensions)]
    found = [chosen.get(label, guess) for label, guess in zip(table.labels, guesses, strict=True)]
    if lists_companies(found):
        return ["company" if role == "name" else role for role in found]
    return found


def lists_companies(found: Collection[str]) -> bool:
    known = set(found) - {IGNORE, "id"}
    described = bool(known & {"nif", "sector", "isin"})
    return described and len(known) > 1 and len(known - {"nif", "sector", "isin"}) <= bool(known & {"name", "company"})


def positions(
    table: Table, found: Sequence[str], dimensions: Sequence[Dimension], chosen: Collection[str]
) -> dict[str, list[int]]:
    """The columns of each role. Refuses what is ambiguous or incomplete."""
    labels, titles = table.labels, choices(dimensions)
    by_role = defaultdict(list)
    for position, role in enumerate(found):
        if role != IGNORE:
            by_role[role].append(position)
    for role, taken in by_role.items():
        rivals = [n for n in taken if labels[n] not in chosen and MEANINGS.get(plain(table.headers[n])) == "text"]
        if len(taken) > 1 and (role not in JOINED or rivals):
            raise Refusal(
                _("The columns %(columns)s could each be “%(role)s”. Choose which one is.")
                % {"columns": ", ".join(labels[position] for position in taken), "role": titles[role]}
            )
    missing = [row.key for row in dimensions if SCORE + row.key not in by_role]
    if 0 < len(missing) < len(dimensions):
        raise Refusal(_("There are score columns, but none for %(keys)s.") % {"keys": ", ".join(missing)})
    if "text" not in by_role and not lists_companies(found) and (missing or "id" not in by_role):
        raise Refusal(
            _("No column is named like a biography (bio, text, perfil). Choose one of: %(columns)s.")
            % {"columns": ", ".join(labels)}
        )
    return dict(by_role)


def text_positions(table: Table) -> list[int]:
    found = [role if role == "text" else IGNORE for role in _guesses(table, [])]
    return positions(table, found, [], [])["text"]


def has_text(table: Table) -> bool:
    return "text" in _guesses(table, [])


def check_known(labels: Iterable[str], known: Collection[str]) -> None:
    if unknown := [label for label in labels if label not in known]:
        raise Refusal(
            _("There is no column %(column)s. The columns are: %(columns)s.")
            % {"column": unknown[0], "columns": ", ".join(known)}
        )


def _guesses(table: Table, dimensions: Sequence[Dimension]) -> list[str]:
    keys = [row.key for row in dimensions]
    scores = {spelling: key for spelling, key in DIMENSION_KEYS.items() if key in keys}
    for attribute in ("name", "shown_name", "key"):
        scores |= {plain(getattr(row, attribute)): row.key for row in dimensions}
    meanings = MEANINGS | {spelling: SCORE + key for spelling, key in scores.items() if spelling}
    found = [
        SCORE + header.strip() if header.strip() in keys else meanings.get(plain(header), IGNORE)
        for header in table.headers
    ]
    return [(IGNORE if STAND_INS[role] in found else STAND_INS[role]) if role in STAND_INS else role for role in found]
