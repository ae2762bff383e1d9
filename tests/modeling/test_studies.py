import csv
import io
from dataclasses import replace

import pytest
from django.conf import settings
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from augmentation import paraphrasers
from jobs import kinds, running
from jobs.models import Job, Worker
from labeling import labels
from modeling import designs, estimates, studies, training
from modeling.drawing import figures
from modeling.models import Arm, Study
from semblanza import upkeep
from tests.conftest import CAREERS

pytestmark = pytest.mark.django_db(transaction=True)

API, PAGE = "/api/v1/projects/default/studies/", "/p/default/studies/"
TINY_LSTM = "embedding=8 hidden=8 epochs=1 adapt_epochs=1 general_epochs=1"


def brief(methods=("ca", "lsr"), counts=(0, 20), seeds=2):
    return designs.Design(training.options_for(steps=10, quick=True), methods, counts, seeds)


def estimate(project, design):
    return estimates.on_workers(project, design.options, design.arms)


def add_worker(name, device="CPU, 2 threads", queues="training"):
    Worker.objects.create(name=name, queues=queues, device=device, seen_at=timezone.now())


def sheet(response):
    return list(csv.reader(io.StringIO(response.text)))


def test_study_has_a_job_an_arm_and_goes_on_where_it_stopped(project, corpus, work, browse, viewer):
    studies.resume(studies.plan(project, brief()))
    assert Job.objects.open().count() == 6
    running.run(Job.objects.open().earliest("pk").pk, "test")
    study = studies.plan(project, brief())
    studies.stop(study)
    assert "5 trainings, about" in browse(viewer).get(f"{PAGE}{study.pk}/").text
    studies.resume(study)
    assert Job.objects.open().count() == 5
    work()
    results = studies.describe(Study.objects.get())["results"]
    assert [(row["augment"], row["samples"], row["seeds"], row["steps"]) for row in results] == [
        ("none", 0, 2, 10),
        ("ca", 20, 2, 10),
        ("lsr", 20, 2, 10),
    ]
    page = f"{PAGE}{study.pk}/"
    assert "Unreviewed samples" in browse(viewer).get(page).text
    for table in ({"table": "csv"}, {"table": "tex"}, {"table": "tex", "of": "results"}):
        assert "not reviewed" in browse(viewer).get(page, table).text
    header, *lines = sheet(browse(viewer).get(page, {"table": "csv", "of": "results"}))
    assert lines[1][header.index("RMSE difference")] == f"{results[1]['differences']['rmse']['value']:.4f}"
    assert browse(viewer).get(page, {"table": "csv", "of": "models"}).status_code == 404


def test_worker_that_died_before_the_summary_leaves_it_to_the_next(project, corpus, work):
    study = studies.plan(project, brief((), (), 1))
    studies.resume(study)
    work()
    Study.objects.update(results=[])
    kinds.run_here(studies.new_job(study.arms.get()))
    assert len(Study.objects.get().results) == 1


def test_study_of_an_ensemble_gives_figure_5_and_the_comparison_of_models(corpus, api, manager, asked, work, browse):
    wish = {"model": "median", "methods": ["ca", "paraphrase"], "counts": [5, 10], "seeds": 1}
    wish["settings"] = f"members=bert,awd-lstm {TINY_LSTM} bert.encoder={settings.ENCODER}"
    number = api(manager).post(API, wish, format="json").json()["id"]
    work()
    study = api(manager).get(f"{API}{number}/").json()
    assert (study["unfinished"], study["paraphraser"], len(asked)) == (0, "small", 10)
    chart = figures.by_sample_count(study["results"], "rmse", "RMSE")
    assert [(line.name, len(line.points)) for line in chart.series] == [
        ("CA", 3),
        ("Paraphrase", 3),
        ("AWD-LSTM, CA", 3),
    ]
    models = {row["model"]: row["rmse"] for row in study["models"]}
    assert list(models) == ["bert", "awd-lstm", "average", "median", "majority", "lower bound"]
    assert (chart.series[0].points[0][1], chart.series[2].points[0][1]) == (models["median"], models["awd-lstm"])
    page = browse(manager).get(f"{PAGE}{number}/").text
    assert "awd-lstm: No general corpus was given." in page
    assert "Loss: CA (bert)" in page
    assert [line[0] for line in sheet(api(manager).get(f"{API}{number}/table-0.csv?of=models"))[1:]] == list(models)


def test_each_paraphrasing_model_has_a_study_of_its_own(project, corpus, manager, asked, work):
    design = brief(["paraphrase"], [5], 1)
    first = studies.plan(project, design)
    paraphrasers.choose(manager, "http://localhost:1/v1", "large")
    assert studies.plan(project, design) != first
    studies.resume(first)
    work()
    assert "are by small" in studies.unfinished(first).get().job.error
    assert not asked


def test_uploaded_corpus_serves_every_arm_and_is_then_cleared_away(project, corpus, browse, manager, work):
    def start(content):
        upload = SimpleUploadedFile("wiki.txt", content.encode())
        wish = {"model": "awd-lstm", "methods": ["ca"], "counts": "5", "seeds": 1, "settings": TINY_LSTM}
        assert browse(manager).post(PAGE, wish | {"corpus": upload}).status_code == 302

    start("\n".join(CAREERS)), start("\n".join(CAREERS))
    name = Study.objects.get().corpus.name
    kinds.run_here(upkeep.tidy.create(None))
    work()
    assert [arm.outcome["notes"][0] for arm in Arm.objects.all()] == ["Its language model learned from corpus.txt."] * 2
    kinds.run_here(upkeep.tidy.create(None))
    assert not default_storage.exists(name)
    start("Otro texto")
    assert Study.objects.count() == 2


@pytest.mark.parametrize(
    ("wish", "cause"),
    [
        ({"model": "stacking"}, "needs at least 20; there are 6"),
        ({"model": "bert", "settings": "epoch=3"}, "no setting named 'epoch'"),
        ({"model": "bert", "settings": "epochs=many"}, "whole number"),
        ({"model": "bert", "settings": "epochs"}, "NAME=VALUE"),
        ({"model": "bert", "settings": "rate='3"}, "NAME=VALUE"),
        ({"model": "fast", "settings": "rate=NaN"}, "number above 0"),
        ({"model": "average", "settings": "members=bert"}, "members must list"),
        ({"model": "average", "settings": "members=[[],{}]"}, "members must list"),
        ({"model": "average", "settings": "gpt.epochs=1"}, "no setting named 'gpt.epochs'"),
        ({"model": "average", "settings": "awd-lstm.general_corpus=notes.txt"}, "Upload a corpus"),
        ({"model": "average", "settings": "bert=1"}, "no setting named 'bert'"),
        ({"model": "average", "settings": "bert.encoder=NaN"}, "bert.encoder must be"),
        ({"methods": ["paraphrase"]}, "server"),
        ({"counts": [20_001]}, "20000"),
    ],
)
def test_study_that_could_not_finish_is_refused_before_it_starts(corpus, api, manager, wish, cause):
    answer = api(manager).post(API, wish, format="json")
    assert answer.status_code == 400
    assert cause in str(answer.json())
    assert not Study.objects.exists()


def test_single_training_takes_settings_too(corpus, api, manager):
    runs = "/api/v1/projects/default/runs/"
    started = api(manager).post(runs, {"model": "bert", "settings": "epochs=4 rate=3e-5 adapt=True"})
    assert started.json()["options"]["settings"] == {"epochs": 4, "rate": 3e-5, "adapt": True}
    assert "no setting named" in api(manager).post(runs, {"model": "bert", "settings": "epoch=4"}).json()["detail"]


def test_preset_starts_at_one_click_or_says_what_it_lacks(corpus, browse, manager):
    page = browse(manager).get(PAGE).text
    assert "21 trainings, about" in page
    assert "Stacking learns from validation labels" in page
    browse(manager).post(PAGE, {"preset": "table-1"})
    assert (Study.objects.get().options["model"], Job.objects.open().filter(kind=studies.train_arm.name).count()) == (
        "awd-lstm",
        21,
    )


def test_first_estimate_is_a_guess_from_the_text_to_read_and_the_workers(project, corpus, asked):
    design = designs.Design(designs.options_for("bert"), ["lsr"], [10, 20, 30], 1)
    alone = estimate(project, design)
    assert (alone.trainings, alone.measured, alone.paraphrases) == (4, False, 0)
    longer = replace(design, options=designs.options_for("bert", settings={"epochs": 16}))
    assert estimate(project, longer).seconds == pytest.approx(2 * alone.seconds)
    assert estimate(project, replace(design, methods=["ca"])).seconds > alone.seconds
    asking = estimate(project, replace(design, methods=["paraphrase"]))
    assert (asking.paraphrases, asking.seconds) == (
        30,
        pytest.approx(alone.seconds + 30 * paraphrasers.GUESSED_SECONDS),
    )
    add_worker("one"), add_worker("two")
    assert estimate(project, design).seconds == pytest.approx(alone.seconds / 2)
    add_worker("card", "NVIDIA L4", "gpu")
    assert estimate(project, design).seconds < alone.seconds / 10


def test_estimate_follows_measured_arms_of_the_same_options_and_grows_with_the_labels(project, corpus, manager):
    design = designs.Design(designs.options_for("bert", settings={"batch": 1}), ["lsr"], [10], 2)
    Arm.objects.filter(study=studies.plan(project, design), samples=0).update(seconds=90)
    assert estimate(project, design) == estimates.Estimate(4, pytest.approx(360), True, 0)
    for biography in corpus[30:]:
        labels.save(manager, biography.text_id, [0] * 6, None, assisted=False)
    assert estimate(project, design).seconds == pytest.approx(360 * 24 / 18)
    assert not estimate(project, replace(design, options=designs.options_for("bert"))).measured


def test_stored_study_with_impossible_settings_still_opens(project, corpus, browse, viewer):
    study = studies.plan(project, brief())
    Study.objects.update(options=study.options | {"model": "bert", "steps": None, "settings": {"epochs": "many"}})
    assert browse(viewer).get(f"{PAGE}{study.pk}/").status_code == 200
