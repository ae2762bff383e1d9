from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from labeling import flags, labels, queue
from labeling.models import Label, Lease, Project, Text
from tests.conftest import join

ZEROS = [0] * 6


def score_next(member):
    if text_id := queue.lease_next(member):
        labels.save(member, text_id, ZEROS, None, assisted=False)
    return text_id


def test_asking_twice_gives_the_same_text_and_a_colleague_another(expert, colleague, add_biography):
    add_biography(), add_biography()
    assert queue.lease_next(expert) == queue.lease_next(expert) != queue.lease_next(colleague)


def test_held_is_told_from_finished_and_comes_back_when_the_lease_expires(expert, colleague, add_biography):
    text = add_biography().text
    queue.lease_next(expert)
    assert (queue.lease_next(colleague), queue.remainder(colleague)["held"]) == (None, 1)
    Lease.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert queue.lease_next(colleague) == text.pk
    labels.save(expert, text.pk, ZEROS, None, assisted=False)
    assert Label.objects.get().annotator == expert.user, "a late save is still kept"


def test_identical_text_is_scored_once_for_all_its_years(expert, add_biography):
    for year in (2018, 2019):
        add_biography("Abogado.", name="Ana", year=year)
    assert score_next(expert)
    assert score_next(expert) is None


def test_skipped_text_goes_to_others_and_flagged_text_to_nobody(expert, colleague, manager, add_biography):
    text = add_biography().text
    queue.skip(expert, queue.lease_next(expert))
    assert (queue.lease_next(expert), queue.lease_next(colleague)) == (None, text.pk)
    flags.raise_flag(colleague, text.pk, "wrong-text", "")
    assert queue.lease_next(manager) is None
    flags.clear(manager, text.pk)
    assert queue.lease_next(manager) == text.pk


@given(st.integers(0, 40), st.integers(0, 40), st.integers(1, 300))
def test_splits_are_served_in_step_with_their_shares(validation, test, turns):
    project = Project(validation_share=validation, test_share=test)
    served = Counter(queue.split_for_turn(project, turn) for turn in range(turns))
    assert abs(served["validation"] - turns * validation / 100) < 2
    assert abs(served["test"] - turns * test / 100) < 2


def test_training_texts_come_by_priority_and_the_others_by_their_draw(expert, add_biography):
    for split in ["train"] * 16 + ["validation", "test"] * 3:
        text = add_biography(split=split).text
        Text.objects.filter(pk=text.pk, split="train").update(priority=text.pk)
    served = [Text.objects.get(pk=score_next(expert)) for _ in range(20)]
    by_split = {split: [text for text in served if text.split == split] for split in ("train", "validation", "test")}
    assert by_split["train"] == list(Text.objects.filter(split="train").order_by("-pk"))
    for split in ("validation", "test"):
        assert by_split[split] == list(Text.objects.filter(split=split).order_by("draw")[:2])


def test_overlap_share_is_scored_by_exactly_two_different_experts(project, expert, colleague, manager, add_biography):
    project.overlap_share = 50
    twice, once = add_biography(lot=10).text, add_biography(lot=60).text
    for member in (expert, colleague, manager):
        while score_next(member):
            pass
    assert [label.annotator for label in twice.labels.order_by("pk")] == [expert.user, colleague.user]
    assert once.labels.count() == 1


def test_nobody_can_hold_the_whole_queue(expert, add_biography):
    held = []
    for _ in range(8):
        add_biography()
    while text_id := queue.lease_next(expert, held):
        held.append(text_id)
    assert len(held) == queue.MOST_HELD


@pytest.mark.django_db(transaction=True)
def test_experts_racing_never_get_the_same_text(project, add_biography):
    for _ in range(60):
        add_biography()

    def work(member):
        try:
            return list(iter(lambda: score_next(member), None))
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        served = Counter(
            text for texts in pool.map(work, [join(project, f"e{n}", "expert") for n in range(6)]) for text in texts
        )
    assert (len(served), set(served.values()), Label.objects.count()) == (60, {1}, 60)
