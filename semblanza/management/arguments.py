"""Arguments and output that the modelling commands share."""

from argparse import ArgumentTypeError
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from django.core.management.base import CommandParser

from augmentation.batches import MAX_SAMPLES, MAX_SEED
from modeling.ml import registry
from modeling.ml.interface import ModelError
from modeling.ml.metrics import MEASURES
from modeling.ml.neural.settings import parse

T = TypeVar("T")


def between(least: int, most: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.strip().isdecimal() or not least <= int(text) <= most:
            raise ArgumentTypeError(f"{text!r} is not a whole number from {least} to {most}")
        return int(text)

    return whole_number


sample_count, seed = between(0, MAX_SAMPLES), between(0, MAX_SEED)


def several(read: Callable[[str], T]) -> Callable[[str], list[T]]:
    def comma_separated_list(text: str) -> list[T]:
        return [read(part.strip()) for part in text.split(",")]

    return comma_separated_list


def setting(text: str) -> tuple[str, Any]:
    try:
        return parse(text)
    except ModelError as error:
        raise ArgumentTypeError(error) from error


def add_model_choices(parser: CommandParser) -> None:
    parser.add_argument("--model", choices=list(registry.MODELS), default="fast")
    parser.add_argument("--encoder", default="", help="a Hugging Face name or a folder")
    parser.add_argument(
        "--set", type=setting, action="append", default=[], metavar="NAME=VALUE", help="see docs/models.md"
    )


def model_choices(options: Mapping[str, Any]) -> dict[str, Any]:
    return {"model": options["model"], "encoder": options["encoder"], "settings": dict(options["set"])}


def add_version(parser: CommandParser) -> None:
    parser.add_argument("--model-version", type=between(1, 2**31 - 1), metavar="N", help="by default, the active one")


def measure_table(title: str, rows: Mapping[str, Mapping[str, Any]]) -> str:
    def line(name: str, cells: list[str]) -> str:
        return f"{name:<18}" + "".join(f"{cell:>10}" for cell in cells)

    figures = (
        line(name, ["-" if row[key] is None else f"{row[key]:.3f}" for key in MEASURES]) for name, row in rows.items()
    )
    return "\n".join([line(title, ["MAE", "RMSE", "r", "R2", "hit rate"]), *figures])
