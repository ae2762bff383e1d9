"""What a project scores. Scores are lists in the order of its dimensions."""

from dataclasses import dataclass

from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import override as in_language
from django.utils.translation import pgettext, pgettext_lazy

TOP = 10  # Experts' scores are stored as whole tenths.
validate_key = RegexValidator(
    r"^[^\W\d_][\w/&-]{0,11}\Z", _("A key is a letter and up to 11 letters, digits or / & - _.")
)


class Colour(models.TextChoices):
    """Named, so that the stylesheet can give each a light and a dark shade. Red and blue belong to SHAP."""

    TEAL = "teal", _("Teal")
    AMBER = "amber", _("Amber")
    VIOLET = "violet", _("Violet")
    GREEN = "green", _("Green")
    PLUM = "plum", _("Plum")
    SLATE = "slate", _("Slate")
    BROWN = "brown", _("Brown")
    OLIVE = "olive", _("Olive")


@dataclass(frozen=True)
class Dimension:
    key: str
    name: str
    guideline: str
    colour: str

    @property
    def shown_name(self) -> str:
        """The default wording is translated for as long as a manager has not changed it."""
        return pgettext("dimension", self.name)

    @property
    def shown_guideline(self) -> str:
        return pgettext("dimension", self.guideline) if self.guideline else ""


DEFAULTS = {
    "F": (
        pgettext_lazy("dimension", "Financial"),
        pgettext_lazy(
            "dimension",
            "A career in banking, insurance, investment funds, the stock market or their supervisors. "
            "Running the finances of another kind of company counts for less, and a degree in economics not at all.",
        ),
    ),
    "E/C": (
        pgettext_lazy("dimension", "Executive/Consultant"),
        pgettext_lazy(
            "dimension",
            "Has founded or managed companies, or advised them as a consultant. "
            "Sitting on boards counts for little, and public office belongs under Political.",
        ),
    ),
    "A/T/A": (
        pgettext_lazy("dimension", "Audit/Tax/Accountant"),
        pgettext_lazy(
            "dimension",
            "Has practised auditing, accounting or tax work, in a firm or for the state. "
            "Serving on an audit committee counts for less.",
        ),
    ),
    "L": (
        pgettext_lazy("dimension", "Legal"),
        pgettext_lazy(
            "dimension",
            "Has practised law as a lawyer, company counsel, notary, prosecutor or judge. "
            "Teaching law counts for less, and only having studied it not at all.",
        ),
    ),
    "P": (
        pgettext_lazy("dimension", "Political"),
        pgettext_lazy(
            "dimension",
            "Has been elected or appointed to public office, as a member of parliament, mayor, minister or ambassador, "
            "or has led a party. High posts in the civil service count for less.",
        ),
    ),
    "Ac": (
        pgettext_lazy("dimension", "Academic"),
        pgettext_lazy(
            "dimension",
            "Has taught, done research or held office at a university or business school. "
            "A doctorate counts for little, and other studies not at all.",
        ),
    ),
}


def default_dimensions() -> list[dict[str, str]]:
    with in_language(None):
        return [
            {"key": key, "name": str(name), "guideline": str(guideline), "colour": colour}
            for (key, (name, guideline)), colour in zip(DEFAULTS.items(), Colour.values, strict=False)
        ]
