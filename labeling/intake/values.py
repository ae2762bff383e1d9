"""Reads one cell. What is not plainly a value of its kind is refused, never guessed at."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from jobs.errors import Refusal
from labeling import labels
from labeling.intake.cleaning import one_line
from labeling.intake.headers import plain
from labeling.intake.limits import MAX_TEXT_LENGTH
from labeling.models import DirectorType, Gender, Split

BLANKS = {"", "-", "–", "—", ".", "na", "n/a", "#n/a", "n/d", "#n/d", "n.d.", "n.a.", "nan", "null", "none", "\\n"}
NUMBER = re.compile(r"([+-]?(?:\d+[.,']?\d*|[.,]\d+)(?:e[+-]?\d{1,3})?) ?(%?)", re.IGNORECASE)
LABEL_STUDIO_SCORE = re.compile(r'\[?\{"(?:number|choices)": ?\[?"?([^"\]}]+)"?\]?\}\]?')
FULL_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?=(?:[01]\d[0-3]\d)?(?!\d))")
SHORT_YEAR = re.compile(r"(\d\d?)[-/. ](?:\d\d?|[^\W\d]{3,10}\.?)[-/. ](\d\d)(?: [\d:]+(?: ?[AP]M)?)?")
EXCEL_EPOCH = date(1899, 12, 30)

GENDERS = dict.fromkeys(["f", "female", "woman", "w", "mujer", "femenino", "femenina"], Gender.FEMALE.value)
GENDERS |= dict.fromkeys(["h", "v", "male", "man", "hombre", "masculino", "varon"], Gender.MALE.value)
GENDERS |= dict.fromkeys(["unknown", "desconocido", "other", "otro", "nonbinary", "nobinario"], "")
SPLITS = dict.fromkeys(["train", "training", "trial", "entrenamiento"], Split.TRAIN.value)
SPLITS |= dict.fromkeys(["validation", "valid", "val", "dev", "validacion"], Split.VALIDATION.value)
SPLITS |= dict.fromkeys(["test", "testing", "prueba"], Split.TEST.value)
TRUTHS = dict.fromkeys(["1", "10", "true", "yes", "si", "verdadero"], "yes")
TRUTHS |= dict.fromkeys(["0", "00", "false", "no", "falso"], "")
TYPE_WORDS = {
    DirectorType.INDEPENDENT: "independ",
    DirectorType.PROPRIETARY: "dominical|proprietary",
    DirectorType.EXECUTIVE: "ejecutiv|executive",
    DirectorType.OTHER: "otr[oa]|other",
}


def is_blank(cell: str) -> bool:
    return len(cell) < 20 and cell.strip().lower() in BLANKS


def line(cell: str, longest: int = 300) -> str:
    if len(cell) > longest:
        cause = _("“%(value)s” is longer than %(most)s characters. Is it in the wrong column?")
        raise Refusal(cause % {"value": _shown(cell), "most": longest})
    return "" if is_blank(found := one_line(cell)) else found


def text_within_limit(parts: Sequence[str]) -> str:
    text = "\n".join([part for part in parts if not is_blank(part)])
    if len(text) > MAX_TEXT_LENGTH:
        raise Refusal(
            _("The biography has %(length)s characters, and the limit is %(most)s.")
            % {"length": f"{len(text):,}", "most": f"{MAX_TEXT_LENGTH:,}"}
        )
    return text


def tenth(cell: str) -> int | None:
    value = line(cell)
    if wrapped := LABEL_STUDIO_SCORE.fullmatch(value):
        value = wrapped[1]
    if not value:
        return None
    if not (number := NUMBER.fullmatch(value)):
        raise Refusal(_("“%(value)s” is not a number.") % {"value": _shown(value)})
    return labels.to_tenth(float(re.sub("[,']", ".", number[1])) / (100 if number[2] else 1))


def year(cell: str) -> int | None:
    """Of a date too. Whether the day or the month comes first does not matter."""
    if not (value := line(cell)):
        return None
    value = re.sub(r"^([12])[., ']?(\d{3})(?:[.,]0+)?$", r"\1\2", value)
    if len(years := set(FULL_YEAR.findall(value))) == 1 and not re.fullmatch(r"\d{4}[-/](1[3-9]|[2-9]\d)", value):
        return int(years.pop())
    if serial := re.fullmatch(r"([2-6]\d{4})(?:[.,]\d+)?", value):
        return (EXCEL_EPOCH + timedelta(int(serial[1]))).year
    if short := SHORT_YEAR.fullmatch(value):
        first, last, now = int(short[1]), int(short[2]), date.today().year % 100
        # Spreadsheets end a date with its year, but 19-12-20 could be ISO's year, month and day.
        if first > now or not re.match(r"\d\d-\d", value) or not 0 < last <= 31:
            return last + (2000 if last <= now else 1900)
    raise Refusal(_("“%(value)s” does not tell one year. Write it with four digits.") % {"value": _shown(value)})


def genders(cells: Iterable[str]) -> Mapping[str, str]:
    """M is mujer beside H, and male beside F. Alone, it could be either."""
    letters = {plain(cell) for cell in set(cells)}
    spanish, english = bool(letters & {"h", "v"}), bool(letters & {"f", "w"})
    return GENDERS | ({"m": GENDERS["f" if spanish else "h"]} if spanish != english else {})


def choice(cell: str, meanings: Mapping[str, str], examples: str) -> str:
    if not (value := line(cell)):
        return ""
    if plain(value) not in meanings:
        raise _not_one_of(value, examples)
    return meanings[plain(value)]


def director_type(cell: str) -> str:
    if not (value := line(cell)):
        return ""
    words = re.sub("non?(ejecutiv|executive|independ)", "", plain(value))
    found = [kind.value for kind, stem in TYPE_WORDS.items() if re.search(stem, words)]
    if len(found) != 1:
        raise _not_one_of(value, "independent, proprietary, executive, other")
    return found[0]


def tax_id(cell: str) -> str:
    return re.sub(r"^ES(?=[A-Z]\d{7})", "", code(cell, 30))


def isin(cell: str) -> str:
    if (value := code(cell, 30)) and not re.fullmatch(r"[A-Z]{2}[A-Z\d]{9}\d", value):
        raise Refusal(_("“%(value)s” is not an ISIN, which has 12 letters and digits.") % {"value": value})
    return value


def code(cell: str, longest: int) -> str:
    return plain(line(cell, longest)).upper()[:longest]


def moment(cell: str) -> datetime | None:
    if not (value := line(cell)):
        return None
    try:
        found = datetime.fromisoformat(value)
        return found.replace(tzinfo=found.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise Refusal(_("“%(value)s” is not a time such as 2020-12-31T09:30.") % {"value": _shown(value)}) from None


def _not_one_of(value: str, examples: str) -> Refusal:
    return Refusal(_("“%(value)s” is not plainly one of: %(known)s.") % {"value": _shown(value), "known": examples})


def _shown(value: str) -> str:
    return Truncator(one_line(value[:200])).chars(40)
