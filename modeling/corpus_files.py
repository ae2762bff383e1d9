"""An uploaded corpus, from the form to the worker that adapts a language model on it."""

import shutil
import uuid
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.files import File
from django.db.models.fields.files import FieldFile
from django.utils.translation import gettext as _

from jobs.errors import Refusal
from modeling.ml.interface import Options
from modeling.ml.neural.settings import SETTINGS

MOST_BYTES = 2**30


def keep(upload: File[Any], field: FieldFile, models: Collection[str]) -> None:
    if not SETTINGS.keys() & models or upload.size > MOST_BYTES:
        raise Refusal(_("A corpus is for bert, roberta and awd-lstm, and may be up to 1 GB."))
    field.save(f"{uuid.uuid4()}.txt", upload, save=False)


def using(field: FieldFile, options: Options, models: Collection[str], folder: Path) -> Options:
    """It is general language if `awd-lstm` is among the models, and otherwise the transformers' domain text."""
    if not field:
        return options
    folder.mkdir(parents=True, exist_ok=True)
    with field.open() as stored, (folder / "corpus.txt").open("wb") as local:
        shutil.copyfileobj(stored, local)
    use = {"general_corpus": local.name} if "awd-lstm" in models else {"adapt": True, "domain_corpus": local.name}
    return replace(options, settings={**options.settings, **use})
