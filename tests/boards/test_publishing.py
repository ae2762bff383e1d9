import io
import re

import pandas as pd
import pytest

from boards import profiles, releases, sep
from jobs.errors import Refusal
from labeling import labels
from modeling import scoring
from semblanza import upkeep

pytestmark = pytest.mark.django_db(transaction=True)

BASE = "/api/v1/projects/default/"
READERS = {
    "csv": pd.read_csv,
    "jsonl": lambda file: pd.read_json(file, lines=True),
    "parquet": pd.read_parquet,
    "dta": pd.read_stata,
    "xlsx": lambda file: pd.read_excel(file, engine="calamine"),
}


@pytest.fixture
def download(api, viewer):
    return lambda path, **query: READERS[path.rpartition(".")[2]](
        io.BytesIO(api(viewer).get(BASE + path, query).getvalue())
    )


@pytest.mark.parametrize("ending", READERS)
def test_scores_name_their_source_and_version_in_every_format(version, download, ending):
    table = download(f"exports/scores.{ending}")
    assert table["source"].value_counts().to_dict() == {"expert": 30, "model": 6}
    assert set(table["model_version"]) == {1}
    assert table["F"][0] == 0.9
    assert table["F"][35] == table["pred_F"][35]


def test_export_waits_for_the_new_version_instead_of_mixing(api, viewer, manager, version, train, work, download):
    scoring.activate(manager, train(seed=1))
    assert api(viewer).get(f"{BASE}exports/sep.csv").status_code == 202
    work()
    table = download("exports/sep.csv", source="model")
    assert (set(table["model_version"]), table["by_model"].sum(), table["unscored"].sum()) == ({2}, 36, 0)


@pytest.mark.parametrize(("codebook", "status"), [("0", 202), ("false", 202), ("", 202), ("1", 200), ("True", 200)])
def test_only_the_codebook_does_not_wait_for_rescoring(api, viewer, corpus, train, codebook, status):
    train()
    assert api(viewer).get(f"{BASE}exports/scores.csv", {"codebook": codebook}).status_code == status


def test_unknown_dialect_is_refused_with_the_known_ones(api, browse, viewer):
    answer = api(viewer).get(f"{BASE}exports/labels.csv?dialect=french")
    assert (answer.status_code, "standard" in answer.json()["detail"]) == (400, True)
    assert "dialect must be" in browse(viewer).get("/p/default/exports/labels.csv?dialect=french", follow=True).text


def test_exported_attributions_add_up_to_the_exported_prediction(version, download):
    sums = download("exports/attributions.csv").groupby("id")["L"].sum()
    assert len(sums) == 6
    assert sums.to_list() == pytest.approx(
        download("exports/scores.csv").set_index("id")["pred_L"][sums.index].to_list(), abs=1e-5
    )


def test_release_never_changes_and_clean_up_spares_its_model(
    project, corpus, version, manager, api, train, work, monkeypatch
):
    release = releases.start(manager, "Paper", sep.Selection())
    work()

    def published():
        paths = ["", *(f"{name}.csv" for name in releases.FROZEN)]
        return [api(manager).get(f"{BASE}releases/{release.pk}/{path}").getvalue() for path in paths]

    before = published()
    assert before[1].count(b"\n") == 13
    labels.save(manager, corpus[0].text_id, [1] * 6, 1, assisted=False)
    project.companies.update(name="Renamed")
    spare = train(seed=1)
    scoring.activate(manager, train(seed=2))
    monkeypatch.setattr(upkeep, "MODEL_BYTES", 0)
    upkeep.start_if_due()
    work()
    assert published() == before
    assert list(project.runs.filter(file="")) == [spare]
    with pytest.raises(Refusal, match="never changes"):
        releases.start(manager, "Paper", sep.Selection())


def test_annex_waits_for_its_explanations_and_needs_nothing_outside_it(api, viewer, version, add_biography, work):
    biography = add_biography("Abogada <script>alert(1)</script>", name="Ana <b>")
    url = f"{BASE}annex/?director={biography.director_id}"
    assert api(viewer).get(url).status_code == 202
    work()
    annex = api(viewer).get(url).text
    assert annex.count("<svg") == 6
    assert "Error on 6 test biographies" in annex
    assert "Ana &lt;b&gt;" in annex
    assert not re.search(r"<script|<link|src=|href=|url\((?!data:)", annex)


def test_career_shows_what_changed_when_a_score_moved(viewer, expert, add_biography):
    for year, content, political in ((2004, "Abogada.", 0), (2005, "Abogada.", 0), (2007, "Abogada. Fue ministra.", 9)):
        director = add_biography(
            content, name="Ana", company="Banco", year=year, scored={expert: [0, 0, 0, 8, political, 0]}
        ).director
    career = profiles.career(viewer, director)
    first, second = career["wordings"]
    assert (first.seats, career["boards"][0][1]) == ("Banco 2004–2005", "2004–2005, 2007")
    assert [(dimension.key, was, now) for dimension, was, now in second.moves] == [("P", 0, 0.9)]
    assert second.changes[-1].text == "Fue ministra."
