import pytest
from hypothesis import given
from hypothesis import strategies as st

from jobs.errors import Refusal
from labeling import disputes, labels
from labeling.models import Label

BASE = "/api/v1/projects/default/"
SCORES = {"F": 0.7, "E/C": 0.0, "A/T/A": 0.1, "L": 1.0, "P": 0.3, "Ac": 0}


@pytest.fixture
def url(add_biography):
    return f"{BASE}biographies/{add_biography().pk}/label/"


@given(st.integers(0, 10))
def test_every_tenth_is_a_score_however_it_was_summed(tenth):
    assert labels.to_tenth(tenth / 10) == labels.to_tenth(min(1, sum([0.1] * tenth))) == tenth


@pytest.mark.parametrize("score", [0.75, -0.1, 1.1, float("nan"), float("inf")])
def test_other_numbers_are_refused_not_rounded(score):
    with pytest.raises(Refusal):
        labels.to_tenth(score)


def test_scores_are_stored_as_whole_tenths(api, expert, url):
    answer = api(expert).put(url, {"scores": SCORES})
    assert (answer.json()["scores"], answer.json()["revision"]) == (SCORES, 1)
    assert Label.objects.get().tenths == [7, 0, 1, 10, 3, 0]


@pytest.mark.parametrize(
    "scores",
    [
        {"F": 0.7},
        SCORES | {"F": None},
        SCORES | {"F": True},
        SCORES | {"F": 0.25},
        SCORES | {"X": 0},
        SCORES | {"F": "NaN"},
        [0] * 6,
    ],
)
def test_incomplete_or_wrong_scores_save_nothing(api, expert, url, scores):
    assert api(expert).put(url, {"scores": scores}).status_code == 400
    assert not Label.objects.exists()


def test_repeated_save_is_harmless(api, expert, url):
    assert [api(expert).put(url, {"scores": SCORES}).json()["revision"] for _ in range(2)] == [1, 1]


def test_older_write_never_wins_and_revisions_are_kept(api, expert, url):
    client = api(expert)
    client.put(url, {"scores": SCORES})
    assert client.put(url, {"scores": SCORES | {"F": 0.1}}).status_code == 409
    assert client.put(url, {"scores": SCORES | {"F": 0.2}, "revision": 1}).json()["revision"] == 2
    assert client.put(url, {"scores": SCORES | {"F": 0.3}, "revision": 1}).status_code == 409
    revisions = client.get(url.replace("label/", "revisions/")).json()
    assert [(row["revision"], row["scores"]["F"]) for row in revisions] == [(2, 0.2), (1, 0.7)]


def test_final_score_is_the_mean_until_a_manager_rules(add_biography, expert, colleague, manager):
    text = add_biography(scored={expert: [8, 0, 0, 0, 0, 1], colleague: [3, 0, 0, 0, 0, 1]}).text
    assert (text.final, text.disputed) == ([0.55, 0, 0, 0, 0, 0.1], True)
    disputes.settle(manager, text.pk, [7, 0, 0, 0, 0, 1])
    text.refresh_from_db()
    assert (text.final, text.disputed, text.labels.count()) == ([0.7, 0, 0, 0, 0, 0.1], False, 2)
    disputes.withdraw(manager, text.pk)
    text.refresh_from_db()
    assert (text.final[0], text.disputed) == (0.55, True)


def test_label_records_whether_a_suggestion_was_on_view(api, expert, version, add_biography, work):
    client = api(expert)
    assisted = client.post(f"{BASE}next/").json()
    blind = client.post(f"{BASE}biographies/{add_biography(split='test').pk}/lease/").json()
    saved = [
        client.put(f"{BASE}biographies/{card['id']}/label/", {"scores": SCORES}).json() for card in (assisted, blind)
    ]
    assert assisted["suggestion"]["version"] == 1
    assert [label["assisted"] for label in saved] == [True, False]
