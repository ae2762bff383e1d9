import io
import random

import numpy as np
import pandas as pd
import pytest

from boards import panel, profiles, sep
from labeling import labels
from labeling.models import Prediction

KEYS = ["F", "E/C", "A/T/A", "L", "P", "Ac"]
BASE = "/api/v1/projects/default/"


@pytest.fixture
def seats(project, expert, add_biography):
    """Random boards, with repeated directors, missing scores and unknown types, and the same as a data frame."""
    generator, rows = random.Random(1), []
    project.active_version = 1
    for _ in range(150):
        seat = {
            "name": f"D{generator.randrange(25)}",
            "company": f"C{generator.randrange(6)}",
            "year": generator.randrange(2006, 2010),
        }
        seat |= {
            "director_type": generator.choice(["independent", "independent", "", "executive"]),
            "gender": generator.choice(["female", "male"]),
        }
        tenths = [generator.randrange(11) for _ in KEYS] if generator.random() < 0.4 else None
        text = add_biography(**seat, scored=tenths and {expert: tenths}).text
        predicted = [generator.random() for _ in KEYS] if generator.random() < 0.7 else None
        Prediction.objects.create(text=text, version=1 if predicted else 2, scores=predicted or [1] * 6)
        for source, scores in (("expert", tenths and [tenth / 10 for tenth in tenths]), ("model", predicted)):
            rows.append(seat | {"source": source} | dict(zip(KEYS, scores or [np.nan] * 6, strict=True)))
    return pd.DataFrame(rows)


def with_pandas(seats, model_only=False):
    by_source = {
        source: part.groupby(["company", "year", "name"])[KEYS].mean() for source, part in seats.groupby("source")
    }
    directors = by_source["model"] if model_only else by_source["expert"].combine_first(by_source["model"])
    boards = directors.groupby(["company", "year"])
    return boards.mean().assign(directors=boards.size(), unscored=boards.size() - boards["F"].count())


@pytest.mark.parametrize(
    ("selection", "query"),
    [
        (sep.Selection(), "director_type != 'executive'"),
        (sep.Selection(model_only=True), "director_type != 'executive'"),
        (sep.Selection(types=["executive"], gender="female"), "director_type == 'executive' and gender == 'female'"),
    ],
)
def test_sep_is_what_pandas_computes(project, seats, selection, query):
    expected, everything = with_pandas(seats.query(query), selection.model_only), panel.load(project)
    found = sep.boards(everything, selection)
    index = pd.MultiIndex.from_arrays([[project.companies.get(pk=pk).name for pk in found.company], found.year])
    actual = (
        pd.DataFrame(found.sep, index, KEYS).assign(directors=found.directors, unscored=found.unscored).sort_index()
    )
    assert expected["unscored"].sum() > 0
    np.testing.assert_allclose(actual, expected[actual.columns])

    market = sep.market(found, [(2007, 2009)])
    np.testing.assert_allclose(
        [row["sep"] or [np.nan] * 6 for row in market["years"]], expected.groupby("year")[KEYS].mean()
    )
    np.testing.assert_allclose(
        market["periods"][0]["sep"], expected.query("year >= 2007").groupby("company")[KEYS].mean().mean()
    )


def test_interval_resamples_companies_not_their_years():
    profiles = np.random.default_rng(0).random((200, 1))
    ones = np.ones(2000, dtype=int)
    boards = sep.Boards(
        np.tile(np.arange(200), 10),
        np.repeat(np.arange(2000, 2010), 200),
        ones,
        ones,
        ones * 0,
        np.tile(profiles, (10, 1)),
    )
    [(low, high)] = sep.market(boards, [(2000, 2009)])["periods"][0]["intervals"]
    assert high - low == pytest.approx(2 * 1.96 * profiles.std() / 200**0.5, rel=0.15)


def test_board_with_no_score_is_empty_not_zero_and_follows_a_new_label(api, viewer, expert, add_biography):
    biography = add_biography(company="Banco", year=2019)

    def exported():
        return pd.read_csv(io.BytesIO(api(viewer).get(f"{BASE}exports/sep.csv").getvalue()))

    table = exported()
    assert list(table.columns[:11]) == ["company", "nif", "year", "directors", "unscored", *KEYS]
    assert (table["unscored"][0], table["F"].isna().all()) == (1, True)
    for revision, tenth in enumerate([4, 8]):
        labels.save(expert, biography.text_id, [tenth] * 6, revision, assisted=False)
        assert exported()["F"][0] == tenth / 10


def test_company_shows_its_gaps_and_its_sector(api, viewer, expert, project, add_biography):
    for company, tenths in (
        ("Banco", [9, 0, 0, 4, 0, 0]),
        ("Banco", [1, 5, 0, 0, 0, 0]),
        ("Caja", [1] * 6),
        ("Acero", [10] * 6),
    ):
        add_biography(company=company, year=2019, scored={expert: tenths})
    project.companies.exclude(name="Acero").update(sector="Banca")
    board = api(viewer).get(f"{BASE}companies/{project.companies.get(name='Banco').pk}/").json()
    assert board["gaps"] == ["A/T/A", "L", "P", "Ac"]
    assert (board["own"]["sep"]["F"], board["peers"]["sep"]["F"]) == pytest.approx((0.5, 0.3))


@pytest.mark.parametrize("sector", ["", "Banca"])
def test_company_page_agrees_with_the_market(project, viewer, seats, sector):
    project.companies.filter(name__in=["C0", "C1"]).update(sector=sector)
    company, everything = project.companies.get(name="C0"), panel.load(project)
    board = profiles.board(viewer, company, 2007)
    own, peers = (
        sep.market(sep.boards(everything, selection), (), intervals=False)["years"]
        for selection in (sep.Selection(company=company.pk), sep.Selection(sector=sector))
    )
    assert board["history"] == [row | {"sep": pytest.approx(row["sep"])} for row in own]
    assert board["peers"] == peers[1] | {"sep": pytest.approx(peers[1]["sep"])}


def test_another_projects_scores_stay_out_whatever_its_dimensions(project, outsider, add_biography):
    project.active_version = 1
    for into, scores in ((project, [1e-06] * 6), (outsider.project, [0.9] * 2), (project, [0.5] * 6)):
        text = add_biography(company="Banco", year=2019, into=into).text
        Prediction.objects.create(text=text, version=1, scores=scores)
    assert sorted(panel.load(project).model.tolist()) == [[1e-06] * 6, [0.5] * 6]


def test_company_without_years_has_no_sep(api, viewer, add_biography):
    company = add_biography(company="Banco").company
    board = api(viewer).get(f"{BASE}companies/{company.pk}/").json()
    assert (len(board["biographies"]), board["own"], board["peers"]) == (1, None, None)
    assert api(viewer).get(f"{BASE}market/").json()["years"] == []


@pytest.mark.parametrize("periods", ["2010-2004", "04-07", "dos mil"])
def test_unclear_periods_are_refused(api, viewer, periods):
    assert "as in 2004-2007" in api(viewer).get(f"{BASE}market/", {"periods": periods}).json()["detail"]
