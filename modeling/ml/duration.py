"""A guess at how long a study's arm takes, from the amount of text that it reads. Imports no torch.

The rates are those of the default encoders and sizes on two cores of an AMD EPYC.
"""

from dataclasses import dataclass

from modeling.ml import study
from modeling.ml.interface import Options
from modeling.ml.neural.settings import SETTINGS

SECONDS_PER_MILLION_CHARACTERS = {"bert": 400.0, "roberta": 400.0, "awd-lstm": 180.0}
FAST_SECONDS_PER_STEP, FAST_SECONDS_PER_SAMPLE = 0.01, 0.001
GPU_GAIN = 50  # An H100 fine-tunes BERT 160 times as fast as the two cores. Most cards are smaller.
SAMPLE_LENGTHS = {"ca": 2.0, "ca-logit": 2.0, "wmix": 1.5}  # In biographies. A mix is as long as its longer parent.


@dataclass(frozen=True)
class Size:
    labels: int
    unscored: int
    characters: float  # Of the mean biography.


def guess(options: Options, arm: study.Arm, size: Size, *, gpu: bool = False) -> float:
    """Seconds. A corpus that the user supplies is left out."""
    return sum(_guess(member, arm, size, gpu) for member in study.members(options))


def _guess(options: Options, arm: study.Arm, size: Size, gpu: bool) -> float:
    steps = study.steps(options, size.labels)
    if options.model not in SETTINGS:
        return steps * FAST_SECONDS_PER_STEP + arm.samples * FAST_SECONDS_PER_SAMPLE
    settings = SETTINGS[options.model].read(options.settings)
    length = (size.labels + arm.samples * SAMPLE_LENGTHS.get(arm.augment, 1)) / (size.labels + arm.samples)
    texts = steps * settings.batch * length + settings.adapt * settings.adapt_epochs * (size.labels + size.unscored)
    return texts * size.characters / 1e6 * SECONDS_PER_MILLION_CHARACTERS[options.model] / (GPU_GAIN if gpu else 1)
