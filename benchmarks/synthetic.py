"""Corpora of any size, recombined from the sentences of a real one."""

import csv
import random
import re
from pathlib import Path

KEYS = ["F", "E/C", "A/T/A", "L", "P", "Ac"]
YEARS = range(2004, 2021)
BOARD = 8
SECTORS = ["Banca", "Energía", "Industria", "Consumo", "Tecnología", "Construcción"]
SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstvz" for vowel in "aeiou"]


def write(source: Path, target: Path, rows: int, scored: int = 1000, years_a_text: int = 1, seed: int = 0) -> Path:
    """Boards of eight over 17 years. Each director sits four years, and `scored` rows have random scores.

    With `years_a_text=1` no text repeats, which is the worst case: real boards reprint a biography for years.
    """
    generator = random.Random(seed)
    with source.open(encoding="utf-8") as file:
        texts = [row["bio"] for row in csv.DictReader(file)]
    sentences = [part for text in texts for part in re.split(r"(?<=[.\n])\s+", text) if 30 < len(part) < 400]
    lengths = [len(text) for text in texts]

    def word() -> str:
        return "".join(generator.choices(SYLLABLES, k=3)).capitalize()

    def biography() -> str:
        text, length = "", generator.choice(lengths)
        while len(text) < length - 60 or len(text) < 100:
            text += generator.choice(sentences).strip() + " "
        return f"{text}({word()})"

    def seats():
        for number in range(rows):
            company = [f"{word()} {word()}, S.A.", f"A{number:08}", generator.choice(SECTORS)]
            for _seat in range(BOARD):
                for position, year in enumerate(YEARS):
                    if position % 4 == 0:
                        name, gender = f"{word()} {word()} {word()}", generator.choice(["female", "male", "male"])
                    if position % 4 % years_a_text == 0:
                        text, scores = biography(), [generator.choice([0, 0, 0, 2, 5, 9]) / 10 for _key in KEYS]
                        has_scores = generator.random() < scored / rows
                    yield [name, *company, year, gender, text, *(scores if has_scores else [""] * len(KEYS))]

    with target.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["name", "company", "nif", "sector", "year", "gender", "bio", *KEYS])
        writer.writerows(row for row, _count in zip(seats(), range(rows), strict=False))
    return target
