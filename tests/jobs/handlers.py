from jobs import kinds
from jobs.errors import Refusal

calls = []


@kinds.job("Echo")
def echo(work, value=None):
    calls.append(value)
    return value


@kinds.job("Failing")
def failing(work, how):
    raise {"refusal": Refusal("Too few."), "memory": MemoryError(), "disk": OSError(28, "No space left on device")}[how]


@kinds.job("Interrupted")
def interrupted(work):
    kinds.cancel(work.job)
    work.report("Halfway", 1, 2)
    calls.append("went on")


@kinds.job("Patient", patient=True)
def patient(work, value):
    calls.append(value)
    echo.create(None, value=f"asked for during {value}")


@kinds.job("Endless")
def endless(work):
    endless.create(None)
