import pytest
from scipy.stats import binom

from augmentation import auditing, batches, paraphrasers, review
from augmentation.models import Sample
from augmentation.review import Verdict
from jobs import kinds
from jobs.errors import Conflict, Refusal
from labeling import flags, labels
from labeling.intake import imports, undoing, writing
from labeling.intake.entries import Options
from tests.labeling.intake.files import as_csv, row, scores

pytestmark = pytest.mark.django_db(transaction=True)

APPROVE = Verdict(1, coherent=True, scores_fit=True)
REJECT = Verdict(1, coherent=False, scores_fit=True, reason="contradicts")


@pytest.fixture
def batch(project, manager, add_biography, work):
    project.retrain_every = 0
    for number, split in enumerate(["train"] * 14 + ["validation", "test"]):
        add_biography(f"Texto{number} único{number}", split=split, scored={manager: [number % 10, 5, 0, 0, 0, 0]})
    made = batches.start(manager, "ca", 60, seed=0)
    work()
    return made


def judge_next(member, verdict):
    sample = review.hand_out(member)
    review.judge(member, sample.pk, verdict)
    return Sample.objects.get(pk=sample.pk)


def test_samples_have_training_parents_and_never_repeat_across_batches(batch, manager, work):
    batches.start(manager, "ca", 60, seed=0)
    work()
    samples = list(Sample.objects.all())
    assert len({frozenset(sample.parents) for sample in samples}) == len(samples) == 14 * 13 // 2
    assert {parent.split for sample in samples for parent in sample.parents} == {"train"}
    assert {sample.generated[1] for sample in samples} == {0.75}


def test_only_approved_samples_are_trained_on(batch, project, expert):
    approved, _rejected = judge_next(expert, APPROVE), judge_next(expert, REJECT)
    assert list(review.trainable(project)) == [approved]


def test_correction_replaces_only_the_scores_that_it_names(batch, api, expert):
    client = api(expert)
    sample = client.post("/api/v1/projects/default/samples/next/").json()
    verdict = {"revision": 1, "coherent": True, "scores_fit": False, "corrections": {"L": 0.4}}
    saved = client.put(f"/api/v1/projects/default/samples/{sample['id']}/verdict/", verdict).json()
    assert (saved["status"], saved["scores"]) == ("approved", sample["scores"] | {"L": 0.4})


@pytest.mark.parametrize("verdict", [Verdict(1, False, True), Verdict(1, True, False), Verdict(1, True, True, [1] * 6)])
def test_verdict_that_contradicts_itself_is_refused(batch, expert, verdict):
    with pytest.raises(Refusal):
        judge_next(expert, verdict)


def test_two_reviewers_get_different_samples_and_cannot_overwrite_each_other(batch, expert, colleague):
    assert review.hand_out(expert) != review.hand_out(colleague)
    rejected = judge_next(expert, REJECT)
    with pytest.raises(Conflict):
        review.judge(colleague, rejected.pk, APPROVE)


def test_undo_hands_the_sample_back(batch, project, expert):
    sample = judge_next(expert, APPROVE)
    review.hand_out(expert)
    review.undo(expert, review.last_judged(expert))
    assert review.hand_out(expert) == sample
    assert not review.trainable(project).exists()


def test_changed_parent_sends_a_sample_back_but_a_rejected_one_stays_rejected(batch, project, manager, expert):
    approved = judge_next(expert, APPROVE)
    rejected = Sample.objects.filter(review.descends_from([approved.first_id])).exclude(pk=approved.pk).first()
    review.judge(expert, rejected.pk, REJECT)
    labels.save(manager, approved.first_id, [0, 10, 0, 0, 0, 0], 1, assisted=False)
    approved.refresh_from_db(), rejected.refresh_from_db()
    assert (approved.status, approved.generated[1], rejected.status) == ("pending", 1, "rejected")
    assert review.hand_out(expert) == approved
    with pytest.raises(Conflict):
        review.judge(expert, approved.pk, APPROVE)


def test_stale_sample_is_not_trained_on_even_if_the_signal_was_lost(batch, project, expert):
    sample = judge_next(expert, APPROVE)
    project.texts.filter(pk=sample.second_id).update(final=[1] * 6)
    assert not review.trainable(project).exists()


def test_doubtful_samples_come_first_and_are_not_accepted_with_the_rest(batch, project, manager, expert):
    troubled = batch.samples.last().first_id
    flags.raise_flag(expert, troubled, "wrong-text", "")
    doubtful = set(Sample.objects.filter(review.descends_from([troubled])))
    assert review.doubts(review.hand_out(expert)) == ["parent"]
    for sample in batch.samples.exclude(review.doubtful(project)).order_by("pk")[:30]:
        review.judge(expert, sample.pk, APPROVE)
    auditing.accept(manager, batch)
    assert set(Sample.objects.filter(status="pending")) == doubtful


def test_audit_counts_only_randomly_drawn_samples(batch, manager, expert):
    for sample in batch.samples.order_by("-pk")[:31]:
        review.judge(expert, sample.pk, APPROVE)
    judge_next(expert, REJECT)
    result = auditing.audit_of(batch)
    assert (result.size, result.rejected) == (1, 1)
    with pytest.raises(Refusal, match="29 more"):
        auditing.accept(manager, batch)


def test_acceptance_leaves_rejections_out_and_can_be_withdrawn(batch, project, manager, expert):
    for verdict in [REJECT] + [APPROVE] * 29:
        judge_next(expert, verdict)
    assert auditing.accept(manager, batch) == 30
    assert review.trainable(project).count() == 59
    auditing.withdraw(manager, batch)
    assert review.trainable(project).count() == 29


@pytest.mark.parametrize(("faults", "size"), [(0, 30), (2, 59), (10, 100)])
def test_bound_is_the_rate_at_which_so_few_faults_have_a_5_percent_chance(faults, size):
    assert binom.cdf(faults, size, auditing.upper_bound(faults, size)) == pytest.approx(0.05)


def test_parts_that_repeat_each_other_are_flagged(project, manager, add_biography, work):
    for ending in ("Sevilla", "Bilbao"):
        add_biography(
            f"Licenciado en Derecho, abogado ejerciente, socio fundador en {ending}", scored={manager: [0] * 6}
        )
    batches.start(manager, "ca", 1, seed=0)
    work()
    assert review.doubts(Sample.objects.get()) == ["repeats"]


def test_paraphrases_need_a_server_and_go_through_the_same_review(batch, project, manager, expert, work, monkeypatch):
    with pytest.raises(Refusal, match="server"):
        batches.start(manager, "paraphrase", 2, seed=0)
    monkeypatch.setattr(paraphrasers, "paraphrase", lambda endpoint, text, seed: f"{endpoint.model}: {text}")
    paraphrasers.choose(manager, "http://localhost:11434/v1", "small")
    made = batches.start(manager, "paraphrase", 2, seed=0)
    work()
    sample = review.hand_out(expert, made.pk)
    assert (sample.text, sample.scores) == (f"small: {sample.first.content}", sample.first.final)
    review.judge(expert, sample.pk, APPROVE)
    assert list(review.trainable(project)) == [sample]


def test_undoing_an_import_keeps_reviewed_samples_with_their_parents(project, manager, expert, work, tmp_path):
    def take(annotator, score):
        rows = [row(f"Persona {number}", split="train", saved_at="") | scores(score) for number in range(8)]
        (path := tmp_path / "bios.csv").write_bytes(as_csv(rows))
        return imports.import_here(project, {path.name: path}, Options(annotator))

    def undo(source):
        return kinds.run_here(undoing.start(project, source, here=True))

    first, second = take("first", 0.2), take("second", 0.2)
    batches.start(manager, "ca", 20, seed=0)
    work()
    approved, rejected = judge_next(expert, APPROVE), judge_next(expert, REJECT)
    parents = {*approved.parents, *rejected.parents}
    assert undo(second) == {"removed": 0, "spared": 0}
    assert set(project.texts.values_list("label_count", flat=True)) == {1}
    assert undo(first) == {"removed": 8 - len(parents), "spared": len(parents)}
    assert set(project.texts.all()) == parents
    assert list(review.trainable(project)) == [approved]
    assert Sample.objects.get(status="rejected") == rejected


@pytest.mark.parametrize("meanwhile", [False, True], ids=["before the import", "while it plans"])
def test_corrected_file_keeps_the_parents_of_reviewed_samples(
    project, manager, expert, work, tmp_path, monkeypatch, meanwhile
):
    def take(ending):
        rows = [row(f"Persona {number}", split="train") | scores(0.2) for number in range(8)]
        (path := tmp_path / "bios.csv").write_bytes(as_csv([one | {"bio": one["bio"] + ending} for one in rows]))
        imports.import_here(project, {path.name: path}, Options("file"))

    def approve_and_write(*arguments, **more):
        if not review.trainable(project):
            judge_next(expert, APPROVE)
        return write(*arguments, **more)

    take("")
    batches.start(manager, "ca", 20, seed=0)
    work()
    write = writing.write
    monkeypatch.setattr(writing, "write", approve_and_write)
    if not meanwhile:
        judge_next(expert, APPROVE)
    take(" Casada.")
    [approved] = review.trainable(project)
    assert set(project.texts.exclude(content__endswith="Casada.")) == set(approved.parents)
    assert project.texts.count() == 8


def test_undoing_an_import_of_scores_counts_those_that_reviews_keep(
    project, manager, expert, add_biography, work, tmp_path
):
    (path := tmp_path / "scores.csv").write_bytes(as_csv([{"id": add_biography().pk} | scores(0.2) for _ in range(5)]))
    source = imports.import_here(project, {path.name: path}, Options())
    batches.start(manager, "ca", 5, seed=0)
    work()
    approved = judge_next(expert, APPROVE)
    assert kinds.run_here(undoing.start(project, source, here=True)) == {"removed": 0, "spared": 2}
    assert set(project.texts.filter(label_count=1)) == set(approved.parents)
