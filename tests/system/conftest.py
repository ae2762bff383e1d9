"""Tests of whole installs, as separate processes."""

import csv
import random

import pytest

from tests.conftest import CAREERS
from tests.install import Install

KEYS = ["F", "E/C", "A/T/A", "L", "P", "Ac"]
SCORES = dict.fromkeys(KEYS, 0.0) | {"L": 0.7}


def write_corpus(path, scored=60, unscored=40, seed=0):
    generator = random.Random(seed)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["name", "company", "year", "bio", *KEYS])
        for number in range(scored + unscored):
            name = "".join(generator.choices("abcdefghilmnoprstu", k=12)).capitalize()
            scores = [0.9 * (position == number % 6) if number < scored else "" for position in range(6)]
            writer.writerow(
                [f"Ana {name}", f"Compañía {number % 5}", 2019, f"{CAREERS[number % 6]} en {name}.", *scores]
            )
    return path


@pytest.fixture(scope="session")
def new_install(tmp_path_factory, tiny_encoder_folder):
    return lambda **options: Install(
        tmp_path_factory.mktemp("install"), SEMBLANZA_ENCODER=tiny_encoder_folder, **options
    )
