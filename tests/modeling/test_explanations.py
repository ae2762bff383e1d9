import pytest
from django.utils import timezone

from jobs import running
from jobs.models import Job, Worker
from labeling import labels, queue
from labeling.models import Prediction, Text
from modeling.models import Explanation

pytestmark = pytest.mark.django_db(transaction=True)

BASE = "/api/v1/projects/default/"
AWKWARD = "  Abogada 😀 del   Estado.\nSocia <b>de</b> un despacho…"


def test_explanation_is_computed_on_demand_and_adds_up_to_the_stored_prediction(
    api, viewer, version, add_biography, work
):
    biography = add_biography(AWKWARD)
    url = f"{BASE}biographies/{biography.pk}/explanation/"
    assert [api(viewer).get(url).status_code for _ in range(2)] == [202, 202]
    assert Job.objects.open().filter(key__endswith=f":{biography.text_id}").count() == 1
    work()
    answer = api(viewer).get(url).json()
    assert answer["version"] == 1
    for force, stored in zip(
        answer["dimensions"].values(), Prediction.objects.get(text=biography.text).scores, strict=True
    ):
        assert force["base"] + sum(span["value"] for span in force["spans"]) == pytest.approx(
            force["prediction"], abs=1e-6
        )
        assert force["prediction"] == pytest.approx(stored, abs=1e-5)
        assert [AWKWARD[span["start"] : span["end"]] for span in force["spans"]] == AWKWARD.split()


def test_what_an_expert_sees_next_is_explained_ahead_by_the_short_queue(version, expert, add_biography, work):
    for _ in range(10):
        add_biography()
    for _ in range(10):
        text_id = queue.lease_next(expert)
        assert Explanation.objects.filter(text=text_id).exists()
        labels.save(expert, text_id, [0] * 6, None, assisted=False)
        work()
    assert set(Job.objects.filter(kind__contains="explain").values_list("queue", flat=True)) == {"short"}


def test_page_says_when_the_model_was_trained_on_the_text(browse, viewer, corpus, version, work):
    pages = [f"/p/default/biographies/{corpus[number].pk}/explanation/" for number in (0, 24)]
    assert [browse(viewer).get(page).status_code for page in pages] == [202, 202]
    work()
    assert ["trained on this very text" in browse(viewer).get(page).text for page in pages] == [True, False]


def test_pasted_text_is_answered_once_to_its_sender_and_kept_nowhere(api, viewer, expert, version, work, settings):
    client, before = api(viewer), (Text.objects.count(), Explanation.objects.count())
    assert "No worker" in client.post(f"{BASE}trials/", {"text": AWKWARD}).json()["detail"]
    Worker.objects.create(name="short", queues="short", seen_at=timezone.now())
    url = f"{BASE}trials/{client.post(f'{BASE}trials/', {'text': AWKWARD}).json()['id']}/"
    assert client.get(url).status_code == 202
    work()
    assert "Abogada" not in str(list(Job.objects.values()))
    assert api(expert).get(url).status_code == 404
    assert len(client.get(url).json()["dimensions"]["L"]["spans"]) == len(AWKWARD.split())
    assert client.get(url).status_code == 404
    assert (Text.objects.count(), Explanation.objects.count()) == before


def test_pasted_texts_are_limited(api, viewer, version):
    Worker.objects.create(name="short", queues="short", seen_at=timezone.now())
    texts = ["a" * 10**6, " ", "a", "b", "c", "d"]
    assert [api(viewer).post(f"{BASE}trials/", {"text": text}).status_code for text in texts] == [
        400,
        400,
        202,
        202,
        202,
        400,
    ]


def test_desk_keeps_asking_from_the_last_label_to_the_first_model(project, corpus, expert, browse):
    project.retrain_every = 20
    project.save()
    url, statuses = f"/p/default/biographies/{corpus[-1].pk}/explanation/", []
    labels.save(expert, corpus[-2].text_id, [0] * 6, None, assisted=False)
    while "<svg" not in (answer := browse(expert).get(url)).text:
        statuses.append(answer.status_code)
        running.run(Job.objects.open().earliest("pk").pk, "test")
    assert set(statuses) == {202}
