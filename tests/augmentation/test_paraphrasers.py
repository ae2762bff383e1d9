import pytest

from augmentation import paraphrasers
from augmentation.models import Answer
from jobs import kinds, running
from jobs.errors import Refusal
from jobs.models import Job
from labeling import labels
from modeling import training

URL = "http://localhost:1/v1"


@pytest.fixture
def paraphrased(corpus, asked, train):
    return lambda samples, seed=0: train(steps=1, seed=seed, choices={"augment": "paraphrase", "samples": samples})


def test_each_paraphrase_is_asked_for_once(paraphrased, asked):
    assert [paraphrased(10).samples, paraphrased(36).samples, paraphrased(30, seed=1).samples] == [10, 36, 30]
    assert len(asked) == len(set(asked)) == 36


def test_new_label_costs_only_its_own_paraphrases(paraphrased, asked, corpus, manager):
    paraphrased(18)
    labels.save(manager, corpus[-1].text_id, [0] * 6, None, assisted=False)
    paraphrased(19)
    assert asked[18:] == [("small", corpus[-1].text.content, 0)]


def test_answers_outlast_a_new_key_but_not_a_new_model(paraphrased, asked, manager):
    paraphrased(2)
    paraphrasers.choose(manager, URL, "small", "a new key")
    paraphrased(2)
    paraphrasers.choose(manager, URL, "large")
    paraphrased(2)
    assert [model for model, _text, _turn in asked] == ["small", "small", "large", "large"]
    paraphrasers.choose(manager, "", "")
    assert not Answer.objects.exists()


def test_paraphrasing_shows_progress_and_stops_when_cancelled(project, corpus, asked):
    run, reports = training.plan(project, training.options_for(), augment="paraphrase", samples=9), []

    def watch(*report):
        reports.append(report)
        if len(asked) == 3:
            kinds.cancel(run.job)

    running.run(run.job_id, "test", watch)
    assert ("Paraphrasing", 2, 9) in reports
    assert (Job.objects.get(pk=run.job_id).state, Answer.objects.count()) == ("cancelled", 3)


def test_no_more_texts_are_sent_once_the_server_is_turned_off(paraphrased, asked, manager, monkeypatch):
    def answer(endpoint, text, seed):
        asked.append(text)
        paraphrasers.choose(manager, "", "")
        return text

    monkeypatch.setattr(paraphrasers, "paraphrase", answer)
    with pytest.raises(Refusal, match="changed"):
        paraphrased(9)
    assert len(asked) == 1


def test_outstanding_answers_are_those_not_kept(paraphrased, project):
    server = paraphrasers.require(project)
    assert paraphrasers.outstanding(server, 18, 27, seeds=1) == (27, 27 * paraphrasers.GUESSED_SECONDS)
    assert paraphrasers.outstanding(server, 18, 27, seeds=20)[0] == 36
    paraphrased(18)
    Answer.objects.update(seconds=2)
    assert paraphrasers.outstanding(server, 18, 27, seeds=1) == (9, 18)


def test_api_key_does_not_follow_a_new_address(project, manager):
    paraphrasers.choose(manager, URL, "small", "secret")
    paraphrasers.choose(manager, URL, "large")
    assert paraphrasers.require(project).api_key == "secret"
    paraphrasers.choose(manager, "http://localhost:2/v1", "large")
    assert paraphrasers.require(project).api_key == ""
