import pytest

from labeling import labels
from modeling.ml import gender
from tests.conftest import CAREERS

pytestmark = pytest.mark.django_db(transaction=True)

BASE = "/api/v1/projects/default/"


@pytest.fixture
def ask(api, manager, work):
    def answer(question, body=None):
        client = api(manager)
        assert client.post(f"{BASE}{question}/", body).status_code == 202
        work()
        state = client.get(f"{BASE}{question}/").json()
        assert state["job"]["state"] == "done", state["job"]["error"]
        return state["result"]

    return answer


def test_corrupted_label_heads_the_recheck_list_until_it_is_confirmed(corpus, manager, api, ask, add_biography):
    for year in range(1950, 1956):
        corpus.insert(4, add_biography(f"{CAREERS[3]} desde {year}.", scored={manager: [0, 0, 0, 9, 0, 0]}))
    labels.save(manager, corpus[3].text_id, [10, 10, 10, 0, 10, 10], 1, assisted=False)
    assert ask("recheck")[0]["biography"] == corpus[3].pk
    api(manager).post(f"{BASE}biographies/{corpus[3].pk}/confirm/")
    listed = {row["biography"] for row in api(manager).get(f"{BASE}recheck/").json()["result"]}
    assert listed < {biography.pk for biography in corpus[:24]} - {corpus[3].pk}


def test_learning_curve_forecasts_another_hundred_labels(corpus, ask, browse, viewer):
    curve = ask("learning-curve")
    assert curve["forecast"]["labels"] > 100 > curve["points"][-1]["labels"]
    assert "another 100 labels" in browse(viewer).get("/p/default/learning-curve/").text


def test_lessons_name_each_dimension_s_words_with_their_examples(corpus, train, ask):
    train(steps=200)
    result = ask("lessons")
    legal = result["words"][3][0]
    assert legal["word"] in corpus[3].text.content.lower()
    assert legal["examples"][0]["word"].lower().strip(".") == legal["word"]
    assert result["gender_shift"]["texts"] == 36
    assert [(row["gender"], row["texts"]) for row in result["errors"]] == [("female", 6), ("male", 6)]


@pytest.mark.parametrize(
    ("masculine", "feminine"),
    [
        ("Es el Consejero Delegado del Banco y ABOGADO.", "Es la Consejera Delegada del Banco y ABOGADA."),
        ("Profesor de Derecho financiero, juez y alcalde.", "Profesora de Derecho financiero, jueza y alcaldesa."),
        ("Mr. Lee is Chairman. He led the team.", "Ms. Lee is Chairwoman. She led the team."),
    ],
)
def test_only_gender_forms_change(masculine, feminine):
    assert gender.rewrite(masculine, feminine=True) == feminine
    assert gender.rewrite(feminine, feminine=False) == masculine


def test_versions_are_compared_with_the_oracle_as_a_reference(corpus, train, ask, browse, viewer):
    train(), train(seed=1), train("median")
    rows = ask("comparison", {"versions": [1, 2, 3]})
    assert [(row["model"], row["reference"]) for row in rows] == [
        ("v1", False),
        ("v2", False),
        ("v3", False),
        ("lower bound", True),
    ]
    assert rows[3]["mae"] <= min(row["mae"] for row in rows[:2])
    latex = browse(viewer).get("/p/default/studies/", {"table": "tex", "of": "models"}).text
    assert f"v3 (median) & {rows[2]['mae']:.3f} &" in latex
