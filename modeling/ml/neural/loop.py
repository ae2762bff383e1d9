"""The one training loop: language models and regressions, of transformers and LSTMs."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from modeling.ml.interface import ModelError, Progress, Step
from modeling.ml.neural import averaging, batches, checkpoint, precision
from modeling.ml.neural.checkpoint import Tensors
from modeling.ml.neural.replay import Replay
from modeling.ml.wording import _

CHECKPOINT_SECONDS = 120.0
WARM_UP = 0.1


@dataclass(frozen=True)
class Task:
    lengths: Sequence[int]  # Of each row, in tokens.
    losses: Callable[..., Tensor]  # Of what `gather` gives: one loss for each thing predicted.
    gather: Callable[[list[int]], Sequence[Any]] = lambda rows: [rows]
    replayable: bool = False  # `gather` gives tensors, and `losses` keeps the rules of `Replay`.


@dataclass(frozen=True)
class Group:
    parameters: Sequence[nn.Parameter]
    rate: float
    thaw: float = 0.0  # The share of the steps for which it stays frozen.


@dataclass(frozen=True)
class Phase:
    name: Literal["adapting", "training"]
    network: nn.Module
    groups: Sequence[Group]
    train: Task
    validation: Task  # May have no rows.
    steps: int
    batch: int
    seed: int
    checks: int
    patience: int | None = None  # None runs every step. The best check's weights are kept either way.
    root: bool = False  # The loss is the square root of the mean: RMSE.
    optimiser: Literal["adamw", "nt-asgd"] = "adamw"
    clip: float = 1.0


@dataclass
class Record:
    """How a phase has gone."""

    done: int = 0
    finished: bool = False
    averaged: int = 0  # Sets of weights in NT-ASGD's average.
    recent: list[float] = field(default_factory=list)  # Training losses since the last check.
    checks: list[tuple[int, float, float | None]] = field(default_factory=list)  # Step, loss, validation loss.

    @property
    def validation_losses(self) -> list[float]:
        return [loss for *_, loss in self.checks if loss is not None]

    @property
    def checks_since_best(self) -> int:
        losses = self.validation_losses
        return len(losses) - 1 - int(np.argmin(losses)) if losses else 0


def train(phase: Phase, progress: Progress, path: Path | None = None) -> Record:
    """Trains the network in place. With a `path`, it keeps its state there and resumes from it."""
    run = _Run(phase, progress)
    if path:
        run.resume(path)
    saved = time.monotonic()
    phase.network.train()
    for rows in islice(batches.shuffled(phase.train.lengths, phase.batch, phase.seed), run.record.done, None):
        if run.record.finished:
            break
        run.advance(rows)
        if path and (run.record.finished or time.monotonic() - saved >= CHECKPOINT_SECONDS):
            run.save(path)
            saved = time.monotonic()
    phase.network.zero_grad()
    phase.network.eval()
    return run.record


class _Run:
    def __init__(self, phase: Phase, progress: Progress) -> None:
        self.phase, self.progress = phase, progress
        self.weights: Tensors = dict(phase.network.named_parameters())
        self.device = next(phase.network.parameters()).device
        groups = [{"params": list(group.parameters), "lr": group.rate} for group in phase.groups]
        self.optimiser = (
            torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
            if phase.optimiser == "adamw"
            else torch.optim.SGD(groups, weight_decay=1.2e-6)
        )
        self.scaler = precision.scaler(self.device)
        self.training_parts, self.validation_parts = batches.Shrinker(), batches.Shrinker()
        self.record = Record()
        self.best: Tensors = {}
        self.average: Tensors = {}
        self.thawed: list[bool] = []
        self.unread: list[Tensor] = []  # Losses. Reading one waits for the GPU, so that is put off.

    def advance(self, rows: list[int]) -> None:
        phase, record = self.phase, self.record
        self._schedule()
        self.unread.append(self.training_parts.run(self._differentiate, rows))
        self._update()
        record.done += 1
        if record.done * phase.checks // phase.steps > (record.done - 1) * phase.checks // phase.steps:
            self._check()
        else:
            self.progress(Step(phase.name, record.done, phase.steps))
        if record.done == phase.steps or record.checks_since_best >= (phase.patience or math.inf):
            self._assign(self.best)
            record.finished = True

    def _schedule(self) -> None:
        """ULMFiT's slanted triangle, which is also BERT's warm-up and decay. NT-ASGD keeps one rate."""
        position = (self.record.done + 0.5) / self.phase.steps
        slant = min(position / WARM_UP, (1 - position) / (1 - WARM_UP)) if self.phase.optimiser == "adamw" else 1.0
        for group, settings in zip(self.phase.groups, self.optimiser.param_groups, strict=True):
            settings["lr"] = group.rate * slant
        thawed = [position >= group.thaw for group in self.phase.groups]
        if thawed != self.thawed:
            self.thawed = thawed
            for group, learns in zip(self.phase.groups, thawed, strict=True):
                for parameter in group.parameters:
                    parameter.requires_grad_(learns)
            work = partial(_backward, self.phase.train, self.scaler, self.device)
            self.backward = Replay(work, self.device, self.phase.train.replayable)

    def _differentiate(self, parts: list[list[int]]) -> Tensor:
        """Leaves the gradient of the whole batch's loss, however many parts it was cut into."""
        self.optimiser.zero_grad(set_to_none=not self.backward.enabled)
        # Seeded by the step, so a resumed run drops the same units as one that never stopped.
        torch.manual_seed(int(np.random.SeedSequence([self.phase.seed, self.record.done]).generate_state(1)[0]))
        losses = torch.cat([self.backward(*self.phase.train.gather(part)) for part in parts])
        loss = self._reduce(losses)
        # The chain rule, from the sum to its mean or to the root of its mean.
        factor = 1 / len(losses) / (2 * loss.clamp(min=1e-6) if self.phase.root else torch.ones_like(loss))
        torch._foreach_mul_([weight.grad for weight in self.weights.values() if weight.grad is not None], factor)
        return loss

    def _update(self) -> None:
        self.scaler.unscale_(self.optimiser)
        nn.utils.clip_grad_norm_(self.weights.values(), self.phase.clip)
        try:
            self.scaler.step(self.optimiser)
        except (RuntimeError, MemoryError) as error:
            if batches.is_out_of_memory(error):  # No smaller batch can help: this is the optimiser's own state.
                raise ModelError(_("There is not enough memory to train this model. Choose a smaller one.")) from error
            raise
        self.scaler.update()
        if self.average:
            self.record.averaged += 1
            averaging.include(self.average, self.weights, self.record.averaged)

    def _read_losses(self) -> None:
        self.record.recent += map(_number, self.unread)
        self.unread.clear()

    def _check(self) -> None:
        record = self.record
        self._read_losses()
        live = self._copy(self.device) if self.average else {}
        self._assign(self.average)
        record.checks.append((record.done, float(np.mean(record.recent)), self._validate()))
        record.recent.clear()
        if record.validation_losses and record.checks_since_best == 0:
            self.best = self._copy(torch.device("cpu"))
        self._assign(live)
        if self.phase.optimiser == "nt-asgd" and not self.average and averaging.is_triggered(record.validation_losses):
            self.average, record.averaged = self._copy(self.device), 1
        self._report(*record.checks[-1])

    @torch.no_grad()
    def _validate(self) -> float | None:
        task = self.phase.validation
        self.phase.network.eval()
        torch.manual_seed(self.phase.seed)  # A masked language model is asked the same questions at every check.
        losses: list[Tensor] = []
        for rows in batches.by_length(task.lengths, self.device):
            with precision.mixed(self.device):
                losses += self.validation_parts.run(
                    lambda parts: [task.losses(*task.gather(part)).flatten() for part in parts], rows
                )
            self.progress(Step(self.phase.name, self.record.done, self.phase.steps))
        self.phase.network.train()
        return _number(self._reduce(torch.cat(losses))) if losses else None

    def _reduce(self, losses: Tensor) -> Tensor:
        return losses.mean().sqrt() if self.phase.root else losses.mean()

    def _report(self, done: int, loss: float, validation_loss: float | None) -> None:
        self.progress(Step(self.phase.name, done, self.phase.steps, loss, validation_loss))

    def _copy(self, device: torch.device) -> Tensors:
        return {key: weight.detach().to(device, copy=True) for key, weight in self.weights.items()}

    @torch.no_grad()
    def _assign(self, weights: Tensors) -> None:
        for key, weight in weights.items():
            self.weights[key].copy_(weight)

    def save(self, path: Path) -> None:
        self._read_losses()
        sections = {"weights": self.weights}
        if not self.record.finished:
            sections |= {"best": self.best, "average": self.average}
            sections |= {str(number): state for number, state in self.optimiser.state_dict()["state"].items()}
        checkpoint.write(path, sections, {"record": asdict(self.record), "scaler": self.scaler.state_dict()})

    def resume(self, path: Path) -> None:
        found = checkpoint.read(path)
        if found is None:
            return
        sections, facts = found
        self.record = Record(**facts["record"])
        self._assign(sections["weights"])
        self.best = sections.get("best", {})
        self.average = {key: weight.to(self.device) for key, weight in sections.get("average", {}).items()}
        state: dict[int, Any] = {int(number): entries for number, entries in sections.items() if number.isdigit()}
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": state})
        if facts["scaler"]:
            self.scaler.load_state_dict(facts["scaler"])
        for check in self.record.checks:  # So that the loss curve of a resumed run is whole.
            self._report(*check)


def _backward(task: Task, scaler: torch.amp.GradScaler, device: torch.device, *gathered: Any) -> Tensor:
    with precision.mixed(device):
        losses = task.losses(*gathered).flatten()
    scaler.scale(losses.sum()).backward()
    return losses.detach()


def _number(loss: Tensor) -> float:
    if not math.isfinite(number := loss.item()):
        raise ModelError(_("Training diverged: its loss is no longer a number. Lower the setting rate."))
    return number
