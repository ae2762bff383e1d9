from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch
from torch import nn

from modeling.ml.interface import ModelError, silent
from modeling.ml.neural import averaging, batches, loop, precision
from tests.ml.cases import Cancelled, cancel_at

FEATURES = torch.linspace(-1, 1, 64).reshape(32, 2).sin()
TARGETS = FEATURES.sum(dim=1, keepdim=True)


@pytest.fixture(autouse=True)
def _single_precision(monkeypatch):
    monkeypatch.setattr(precision, "half", lambda device: None)


def line(seen=None, fits=32, dropout=0.0, validation_targets=TARGETS, **changes):
    """The phase that fits a line. Batches of more than `fits` rows run out of memory."""
    torch.manual_seed(0)
    network = nn.Sequential(nn.Dropout(dropout), nn.Linear(2, 1))

    def task(targets):
        def losses(rows):
            if len(rows) > fits:
                raise torch.OutOfMemoryError
            if seen is not None and network.training:
                seen.append(rows)
            return (network(FEATURES[rows]).float() - targets[rows]).square()

        return loop.Task([1] * 32, losses)

    groups = [loop.Group(list(network.parameters()), 0.1)]
    phase = loop.Phase("training", network, groups, task(TARGETS), task(validation_targets), 40, 8, 0, 20, root=True)
    return replace(phase, **changes)


def weights(phase):
    return nn.utils.parameters_to_vector(phase.network.parameters()).detach().numpy()


def trained(phase, progress=silent, path=None):
    loop.train(phase, progress, path)
    return weights(phase)


def test_a_step_follows_the_gradient_of_rmse():
    expected = line()
    (expected.network(FEATURES) - TARGETS).square().mean().sqrt().backward()
    step = 0.1 * nn.utils.parameters_to_vector(weight.grad for weight in expected.network.parameters()).numpy()
    phase = line(steps=1, batch=32, optimiser="nt-asgd", clip=100.0)
    assert trained(phase) == pytest.approx(weights(expected) - step, abs=1e-5)


def test_batch_that_does_not_fit_is_cut_up_without_changing_the_result():
    seen = []
    assert trained(line(seen, fits=3)) == pytest.approx(trained(line()), abs=1e-4)
    assert {len(rows) for rows in seen} == {2}


def test_lack_of_memory_for_one_text_is_explained():
    with pytest.raises(ModelError, match="not enough memory"):
        trained(line(fits=0))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_learns_too(monkeypatch, dtype):
    monkeypatch.setattr(precision, "half", lambda device: dtype)
    assert loop.train(line(), silent).validation_losses[-1] < 0.05


def test_training_stops_when_validation_worsens_and_keeps_the_best_weights():
    phase = line(validation_targets=-TARGETS, patience=3)
    record = loop.train(phase, silent)
    assert record.done < phase.steps
    assert phase.validation.losses(list(range(32))).mean().sqrt().item() == pytest.approx(min(record.validation_losses))


def test_without_patience_every_step_is_taken():
    assert loop.train(line(validation_targets=-TARGETS), silent).done == 40


def test_group_stays_frozen_until_it_thaws():
    phase, moved = line(), {}
    layer = phase.network[1]
    start = layer.weight.clone()
    phase = replace(phase, groups=[loop.Group([layer.bias], 0.1), loop.Group([layer.weight], 0.1, thaw=0.5)])
    loop.train(phase, lambda step: moved.update({step.done: not layer.weight.equal(start)}))
    assert (moved[20], moved[21]) == (False, True)


def test_divergence_is_explained():
    with pytest.raises(ModelError, match="diverged"):
        trained(line(validation_targets=TARGETS * torch.nan))


@pytest.mark.parametrize("optimiser", ["adamw", "nt-asgd"])
def test_killed_run_resumes_to_the_same_weights_and_curve(monkeypatch, tmp_path, optimiser):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(averaging, "is_triggered", lambda losses: len(losses) > 3)
    path, seen, whole, resumed = tmp_path / "run.safetensors", [], [], []
    expected = trained(line(dropout=0.2, optimiser=optimiser), whole.append)
    with pytest.raises(Cancelled):
        trained(line(dropout=0.2, optimiser=optimiser), cancel_at("training", 26), path)
    assert trained(line(seen, dropout=0.2, optimiser=optimiser), resumed.append, path) == pytest.approx(expected)
    assert len(seen) == 15
    assert [step for step in resumed if step.loss] == [step for step in whole if step.loss]


def test_damaged_checkpoint_starts_the_phase_again(tmp_path):
    path = tmp_path / "run.safetensors"
    expected = trained(line(), path=path)
    path.write_bytes(path.read_bytes()[:50])
    assert trained(line(), path=path) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("losses", "triggered"),
    [([9, 8, 7, 6, 5, 4, 3], False), ([1, 2, 3, 4, 5, 6], False), ([3, 2, 2, 2, 2, 2, 3.1], True)],
)
def test_averaging_starts_when_the_loss_is_worse_than_it_was_long_ago(losses, triggered):
    assert averaging.is_triggered(losses) == triggered


def test_nt_asgd_ends_with_the_mean_of_the_weights_since_the_trigger(monkeypatch):
    plain, history = line(optimiser="nt-asgd", steps=4, checks=4), {}
    loop.train(plain, lambda step: history.update({step.done: weights(plain)}))
    monkeypatch.setattr(averaging, "is_triggered", lambda losses: len(losses) == 2)
    expected = np.mean([history[2], history[3], history[4]], axis=0)
    assert trained(line(optimiser="nt-asgd", steps=4, checks=4)) == pytest.approx(expected, abs=1e-6)


def test_an_epoch_has_every_row_once_in_batches_of_like_length():
    lengths = np.random.default_rng(0).integers(1, 500, 1000).tolist()
    drawn = list(islice(batches.shuffled(lengths, 8, 0), 250))
    epoch, following = drawn[:125], drawn[125:]
    assert sorted(row for batch in epoch for row in batch) == list(range(1000))
    assert sum(len(batch) * max(lengths[row] for row in batch) for batch in epoch) < 1.1 * sum(lengths)
    assert sorted(epoch) != sorted(following)
