import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from safetensors.numpy import load_file

from augmentation import batches, review
from jobs import kinds, running
from jobs.errors import Refusal
from jobs.models import Job, Worker
from labeling import labels, queue
from labeling.intake import imports
from labeling.intake.entries import Options as ImportOptions
from labeling.models import Label, Prediction
from modeling import dataset, predictions, retraining, scoring, store, training, versions

pytestmark = pytest.mark.django_db(transaction=True)


def relabel(member, biographies, tenths):
    for biography in biographies:
        labels.save(member, biography.text_id, tenths, biography.text.labels.get().revision, assisted=False)


def test_too_few_labels_says_how_many_more(project, manager, add_biography):
    for split in ["train"] * 3 + ["test"] * 10:
        add_biography(split=split, scored={manager: [0] * 6})
    with pytest.raises(Refusal, match="Score 7 more"):
        training.plan(project, training.options_for())


def test_first_version_becomes_active_and_scores_the_corpus(project, version):
    described = training.describe(version)
    assert (described["version"], described["active"], described["labels"], described["test"]["count"]) == (
        1,
        True,
        18,
        6,
    )
    assert np.sum(described["test"]["dimensions"]["L"]["confusion"]) == 6
    assert Prediction.objects.filter(version=1).count() == 36
    assert version.losses
    assert set(project.texts.filter(priority__gt=0).values_list("split", "label_count")) == {("train", 0)}


def test_same_inputs_give_the_same_model_and_test_labels_change_nothing(corpus, manager, train, tmp_path):
    first = train()
    relabel(manager, corpus[24:30], [10] * 6)
    second, reseeded = train(), train(seed=1)
    # The tensors, not the files: safetensors writes its metadata in any order.
    stored = (load_file(store.unpack(run, tmp_path) / "heads.safetensors") for run in (first, second, reseeded))
    weights = [{name: tensor.tobytes() for name, tensor in tensors.items()} for tensors in stored]
    assert first.digest == second.digest
    assert first.metrics["test"]["mae"] != second.metrics["test"]["mae"]
    assert weights[0] == weights[1] != weights[2]


def test_held_out_texts_are_in_no_part_of_the_training_data(project, corpus, add_biography):
    add_biography("Sin puntuar, de prueba.", split="test")
    data = dataset.training_data(dataset.take(project, reviewed_samples=True))
    assert {*data.train.texts, *data.unscored} == set(
        project.texts.filter(split="train").values_list("content", flat=True)
    )


def test_worse_version_is_not_activated_but_a_manager_can_activate_and_roll_back(project, corpus, manager, train):
    good = train(steps=150)
    relabel(manager, corpus[:18], [10] * 6)
    bad = train()
    assert bad.metrics["validation"]["mae"] > bad.rival["mae"] == pytest.approx(good.metrics["validation"]["mae"])
    assert project.active_version == 1
    for run in (bad, good):
        scoring.activate(manager, run)
        project.refresh_from_db()
        assert project.active_version == run.number


def test_versions_are_compared_on_the_current_validation_labels(project, corpus, manager, train):
    first = train(steps=150)
    relabel(manager, corpus[:24], [10] * 6)
    second = train(steps=150)
    assert second.rival["mae"] > first.metrics["validation"]["mae"]
    assert project.active_version == 2


def test_reviewed_samples_are_used_and_generated_ones_are_marked(corpus, manager, train, work):
    batches.start(manager, "ca", 5, seed=0)
    work()
    review.judge(manager, review.hand_out(manager).pk, review.Verdict(1, True, True))
    runs = [train(), train(choices={"augment": "none"}), train(choices={"augment": "ca", "samples": 7})]
    assert [(run.samples, run.uses_unreviewed_samples) for run in runs] == [(1, False), (0, False), (7, True)]
    assert train("average", choices={"members": [1, 3]}).uses_unreviewed_samples


def test_it_retrains_by_itself_after_the_set_number_of_labels(project, version, expert, work):
    project.retrain_every = 3
    project.save()
    counts = []
    for _ in range(3):
        labels.save(expert, queue.lease_next(expert), [1] * 6, None, assisted=False)
        work()
        counts.append(versions.versions(project).count())
    assert counts == [1, 1, 3]
    assert [(run.labels, run.options["quick"]) for run in versions.versions(project)[:2]] == [(21, False), (21, True)]


@pytest.mark.parametrize(("has_model", "day"), [(False, "2020-01-01"), (True, "2020-01-01"), (True, "2999-01-01")])
def test_imported_labels_are_news_once_whatever_their_time(project, corpus, train, work, tmp_path, has_model, day):
    if has_model:
        train()
    Label.objects.update(saved_at="2020-01-01T00:00Z")
    project.retrain_every = 3
    project.save()
    rows = "".join(f"Notaria desde {year}.,train,{day},0,0,0,1,0,0\n" for year in range(1990, 1993))
    (tmp_path / "old.csv").write_text(f"bio,split,saved_at,{','.join(project.keys)}\n{rows}")
    imports.import_here(project, {"old.csv": tmp_path / "old.csv"}, ImportOptions(), preview=False)
    work()
    assert versions.versions(project)[0].labels == 21
    assert retraining.news_since_last_run(project) == 0


def test_rescoring_counts_its_progress_over_all_chunks(project, corpus, train, monkeypatch):
    version, reports = train(), []
    monkeypatch.setitem(version.options, "model", "bert")  # Heavy models score 25 texts at a time.
    assert predictions.complete(version, lambda phase, done, total: reports.append(done))
    assert not predictions.missing(version).exists()
    assert (reports[0], 25 in reports, reports == sorted(reports), max(reports) <= 36) == (0, True, True, True)


def test_cancelled_training_leaves_no_version(project, corpus):
    run = training.plan(project, training.options_for(steps=30))

    def cancel_when_scoring(phase, done, total):
        if phase == "Scoring":
            kinds.cancel(run.job)

    running.run(run.job.pk, "test", cancel_when_scoring)
    assert not versions.versions(project).exists()
    assert not default_storage.exists("models") or not default_storage.listdir("models")[1]


def test_missing_encoder_is_explained_on_the_desk_and_scoring_goes_on(
    project, corpus, expert, browse, settings, work, tmp_path
):
    settings.ENCODER = str(tmp_path)
    training.start(project, training.options_for())
    work()
    assert "is not an encoder" in browse(expert).get(f"/p/default/biographies/{corpus[-1].pk}/explanation/").text
    assert labels.save(expert, corpus[-1].text_id, [0] * 6, None, assisted=False)


def test_damaged_model_fails_readably_and_is_replaced_by_the_next(project, corpus, train, work):
    first = train()
    with default_storage.open(first.file.name, "r+b") as file:
        file.seek(2000)
        file.write(b"damage")
    work()
    assert "damaged" in Job.objects.filter(state="failed").first().error
    assert train(steps=1).number == project.active_version


def test_stacking_is_never_activated_on_the_labels_that_it_was_fitted_to(
    project, corpus, manager, train, add_biography
):
    for number in range(30):
        add_biography(split="validation", scored={manager: [number % 10] * 6})
    train(), train(seed=1)
    before, stacked = project.active_version, train("stacking")
    assert (sorted(stacked.members), project.active_version) == ([1, 2], before)


def test_heavy_work_goes_to_a_gpu_worker_only_when_there_is_one(project, corpus):
    queues = lambda: [training.plan(project, training.options_for(name)).job.queue for name in ("fast", "bert")]  # noqa: E731
    assert queues() == ["training", "training"]
    Worker.objects.create(name="gpu", queues="gpu", seen_at=timezone.now())
    assert queues() == ["training", "gpu"]


def test_uploaded_corpus_reaches_the_language_model(corpus, train):
    upload = SimpleUploadedFile("general.txt", b"Una frase de lengua general.\n" * 200)
    small = {"embedding": 8, "hidden": 8, "layers": 2, "general_epochs": 1, "adapt_epochs": 1}
    with_corpus, without = (
        train("awd-lstm", steps=4, settings=small, choices=choices) for choices in ({"corpus": upload}, {})
    )
    assert with_corpus.notes != without.notes
    assert "general" in " ".join(without.notes)


def test_ensemble_does_not_silently_drop_the_samples_asked_for(project, corpus):
    with pytest.raises(Refusal, match="its members"):
        training.plan(project, training.options_for("average"), augment="ca")


@pytest.mark.parametrize("wording", ["could not create a primitive", "DefaultCPUAllocator: can't allocate memory: 64"])
def test_pytorch_running_out_of_memory_is_called_that(corpus, train, monkeypatch, wording):
    def fail(*arguments):
        raise RuntimeError(wording)

    monkeypatch.setattr("modeling.ml.fast.training.fit", fail)
    with pytest.raises(Refusal, match="ran out of memory"):
        train()
