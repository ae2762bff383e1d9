"""What modeling's jobs share: a model's progress and errors in the job table's terms, and the choice of a queue."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from jobs import kinds
from jobs.errors import Refusal
from jobs.models import Queue, Worker
from jobs.running import Watcher, Work
from labeling.models import Project
from modeling.ml.interface import ModelError, Progress

# How PyTorch's allocators and oneDNN say it. None of them raises MemoryError.
OUT_OF_MEMORY = re.compile(r"out of memory|can't allocate memory|bad_alloc|could not (create|execute) a primitive")
PHASES = {
    "downloading": _("Downloading the encoder"),
    "encoding": _("Reading the texts"),
    "adapting": _("Adapting the language model"),
    "training": _("Training the model"),
    "scoring": _("Scoring"),
}


@contextmanager
def model_errors() -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise Refusal(str(error)) from error
    except RuntimeError as error:
        if OUT_OF_MEMORY.search(str(error)):
            raise MemoryError from error
        raise


def model_job(
    title: StrOrPromise, queue: str = Queue.TRAINING, *, patient: bool = False
) -> Callable[[kinds.Handler], kinds.Kind]:
    return lambda handler: kinds.job(title, queue, patient=patient)(model_errors()(handler))


def relay(report: Watcher) -> Progress:
    return lambda step: report(str(PHASES[step.phase]), step.done, step.total)


def queue_for(model: str, otherwise: str) -> str:
    """Work with a heavy model goes to a GPU worker when there is one."""
    return Queue.GPU if model != "fast" and Worker.objects.serving(Queue.GPU).exists() else otherwise


def project_of(work: Work) -> Project:
    return Project.objects.get(pk=work.job.project_id or 0)
