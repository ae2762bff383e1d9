"""What `Options.settings` may hold for the fully trained networks. Imports no torch."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from modeling.ml.interface import ModelError
from modeling.ml.wording import _


@dataclass(frozen=True)
class Settings:
    epochs: int
    batch: int
    rate: float
    adapt: bool
    adapt_epochs: int
    domain_corpus: str = ""
    checks: int = 20  # How many times a run measures its validation loss.
    patience: int = 6  # Checks without improvement before it stops.

    @classmethod
    def read(cls, settings: Mapping[str, Any]) -> Self:
        """Other keys are left alone, because an ensemble's members share one mapping."""
        given = [field for field in fields(cls) if field.name in settings]
        for field in given:
            _check(field.name, field.type, settings[field.name])
        return cls(**{field.name: settings[field.name] for field in given})

    def steps(self, examples: int, epochs: int | None = None) -> int:
        return (epochs or self.epochs) * math.ceil(examples / self.batch)


@dataclass(frozen=True)
class TransformerSettings(Settings):
    epochs: int = 8
    batch: int = 8
    rate: float = 5e-5
    adapt: bool = False
    adapt_epochs: int = 3
    freeze_embeddings: bool = False


@dataclass(frozen=True)
class LstmSettings(Settings):
    """The sizes are ULMFiT's."""

    epochs: int = 50
    batch: int = 16
    rate: float = 1e-2
    adapt: bool = True
    adapt_epochs: int = 10
    general_corpus: str = ""
    general_epochs: int = 10
    vocabulary: int = 30_000
    embedding: int = 400
    hidden: int = 1152
    layers: int = 3


SETTINGS: dict[str, type[Settings]] = {
    "bert": TransformerSettings,
    "roberta": TransformerSettings,
    "awd-lstm": LstmSettings,
}


def _check(name: str, kind: object, value: Any) -> None:
    if kind is bool:
        valid, expected = isinstance(value, bool), _("true or false")
    elif kind is str:
        valid, expected = isinstance(value, str), _("a file's path")
    elif kind is int:
        valid, expected = type(value) is int and value > 0, _("a whole number above 0")
    else:
        valid, expected = type(value) in (int, float) and 0 < value < math.inf, _("a number above 0")
    if not valid:
        raise ModelError(
            _("The setting %(name)s must be %(expected)s, not %(value)s.")
            % {"name": name, "expected": expected, "value": repr(value)}
        )
