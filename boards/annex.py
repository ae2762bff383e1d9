"""The annex: one HTML file, with nothing outside it, that justifies a set of scores."""

import base64
import re
from pathlib import Path

from django.contrib.staticfiles import finders
from django.http import HttpResponse, QueryDict
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from boards import profiles
from jobs.errors import Refusal
from labeling import blindness, desk, listing
from labeling.models import Membership
from modeling import explanations, versions
from modeling.drawing.force_plot import Explained

MOST_TEXTS = 200
ASKED_AT_ONCE = 8  # More would keep the experts at the desk waiting for their own force plots.
WORTH_READING = 0.3  # A dimension that scores this much gets the text highlighted for it.
STYLESHEETS = [
    "semblanza/fonts.css",
    "semblanza/base.css",
    "semblanza/components.css",
    "modeling/plots.css",
    "boards/annex.css",
]


class Unexplained(Exception):
    """Workers have been asked for the explanations that are missing."""

    def __init__(self, done: int, total: int) -> None:
        self.done, self.total = done, total


def download(member: Membership, query: QueryDict) -> HttpResponse:
    """`query` holds the filters of the list of biographies."""
    project, version = member.project, versions.require(member.project)
    filters = listing.BiographyFilter(query, queryset=desk.biographies(project), member=member)
    if not filters.is_valid():
        raise Refusal(" ".join(f"{name}: {errors[0]}" for name, errors in filters.errors.items()))
    chosen = filters.qs.exclude(text__in=blindness.hidden_from(member))
    text_ids = list(chosen.order_by().values_list("text", flat=True).distinct()[: MOST_TEXTS + 1])
    if not 0 < len(text_ids) <= MOST_TEXTS:
        raise Refusal(
            _("An annex holds from 1 to %(most)s different texts. Choose other filters.") % {"most": MOST_TEXTS}
        )
    shaps = dict(version.explanations.filter(text__in=text_ids).values_list("text", "shap"))
    if missing := [text_id for text_id in text_ids if text_id not in shaps]:
        for text_id in missing[:ASKED_AT_ONCE]:
            explanations.get_or_request(version, text_id)
        raise Unexplained(len(shaps), len(text_ids))

    entries, trained_on = [], versions.trained_on(version)
    for wording in profiles.wordings(listing.with_scores(member, chosen.order_by("director__search", "year", "pk"))):
        text = wording.row["biography"].text
        explained = Explained.of(text.content, project.dimensions, shaps[text.pk])
        rows = [
            row
            | {
                "text": explained.highlighted(position)
                if position == explained.leading or row["force"].prediction >= WORTH_READING
                else None
            }
            for position, row in enumerate(explained.rows)
        ]
        names = dict.fromkeys(biography.director.name for biography in wording.biographies if biography.director)
        entries.append(
            {
                "wording": wording,
                "names": list(names),
                "shap": shaps[text.pk],
                "rows": rows,
                "was_trained_on": text.pk in trained_on,
            }
        )
    subjects = [
        getattr(filters.form.cleaned_data[name], "name", filters.form.cleaned_data[name])
        for name in ("director", "company", "year")
    ]
    context = {
        "project": project,
        "run": version,
        "figures": version.metrics.get("test"),
        "entries": entries,
        "subject": " · ".join(map(str, filter(None, subjects))) or project.name,
        "today": timezone.localdate(),
        "styles": _styles(),
    }
    headers = {"Content-Disposition": f'attachment; filename="annex-{project.slug}-v{version.number}.html"'}
    return HttpResponse(render_to_string("boards/annex.html", context), headers=headers)


def _styles() -> SafeString:
    def read(name: str) -> bytes:
        return Path(str(finders.find(name))).read_bytes()

    def embed(font: re.Match[str]) -> str:
        return f"url(data:font/woff2;base64,{base64.b64encode(read('semblanza/' + font[1])).decode()})"

    return SafeString(re.sub(r'url\("(.+?)"\)', embed, "\n".join(read(name).decode() for name in STYLESHEETS)))
