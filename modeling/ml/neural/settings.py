"""What `Options.settings` may hold for the fully trained networks. Imports no torch."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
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
        given = {field.name: settings[field.name] for field in fields(cls) if field.name in settings}
        check(given)
        return cls(**given)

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
KINDS = {field.name: field.type for model in SETTINGS.values() for field in fields(model)}


def parse(text: str) -> tuple[str, Any]:
    """From NAME=VALUE. A value that is not JSON is a string."""
    name, equals, value = text.partition("=")
    if not equals:
        raise ModelError(_("%s is not NAME=VALUE.") % repr(text))
    with suppress(ValueError):
        return name, json.loads(value.lower() if value.lower() in ("true", "false") else value)
    return name, value


def check(settings: Mapping[str, Any]) -> None:
    for name, value in settings.items():
        if name not in KINDS:
            raise ModelError(
                _("There is no setting named %(name)s. Choose from %(names)s.")
                % {"name": repr(name), "names": ", ".join(KINDS)}
            )
        _check(name, KINDS[name], value)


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
