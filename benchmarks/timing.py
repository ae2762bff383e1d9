import time
from collections.abc import Callable, Sequence

import numpy as np


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def spread(times: Sequence[float]) -> str:
    return "p50 {:.1f} ms, p95 {:.1f} ms".format(*np.percentile(times, [50, 95]) * 1000)
