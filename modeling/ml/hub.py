"""Finds pretrained encoders, on disk or on the Hugging Face Hub, and the device that runs them."""

import io
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
from tqdm import tqdm

from modeling.ml.interface import ModelError, Progress, Runtime, Step, silent
from modeling.ml.wording import _

CONFIG = "config.json"
WEIGHTS = "model.safetensors"
# Only data is fetched: never pickled weights, and never a repository's Python code.
TOKENIZER_FILES = (
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.txt",
    "vocab.json",
    "merges.txt",
    "sentencepiece.bpe.model",
)
ANSWER_SECONDS = 10


class NotOffered(ModelError):
    """The hub answered, but does not have that encoder or will not give it."""


def fetch(name_or_folder: str | Path, progress: Progress = silent) -> Path:
    """The folder that holds an encoder, downloaded first if this machine does not have it."""
    folder = Path(name_or_folder).expanduser()
    if folder.is_dir():
        if not _is_whole(folder):
            raise ModelError(
                _("The folder %(folder)s is not an encoder: it needs %(config)s and %(weights)s.")
                % {"folder": folder, "config": CONFIG, "weights": WEIGHTS}
            )
        return folder
    name = str(name_or_folder)
    try:
        weights = huggingface_hub.try_to_load_from_cache(name, WEIGHTS)
    except ValueError as error:
        raise ModelError(_("The encoder %s is neither a folder nor a Hugging Face name.") % name) from error
    if isinstance(weights, str) and _is_whole(Path(weights).parent):
        return Path(weights).parent
    return _download(name, progress)


def choose_device(runtime: Runtime) -> torch.device:
    if runtime.device == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(runtime.device)
    except RuntimeError as error:
        raise ModelError(_("There is no device named %s. Use auto, cpu or cuda.") % repr(runtime.device)) from error
    if device.type == "cuda" and not torch.cuda.is_available():
        raise ModelError(_("This worker is set to use CUDA but has no GPU that PyTorch can use."))
    return device


def _is_whole(folder: Path) -> bool:
    return (folder / CONFIG).is_file() and (folder / WEIGHTS).is_file()


def _download(name: str, progress: Progress) -> Path:
    interruptions: list[Exception] = []

    class Bar(tqdm):
        def __init__(self, **settings: Any) -> None:
            super().__init__(**{**settings, "file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            try:
                progress(Step("downloading", int(self.n), int(self.total or self.n)))
            except Exception as interruption:
                interruptions.append(interruption)
                raise

    try:
        # Asked first because it fails at once without a network, where a download would retry for minutes.
        listing = huggingface_hub.model_info(name, timeout=ANSWER_SECONDS)
        offered = {file.rfilename for file in listing.siblings or ()}
        if not {CONFIG, WEIGHTS} <= offered:
            raise ModelError(
                _("The encoder %(name)s has no %(weights)s. Other formats can run code, so they are not used.")
                % {"name": name, "weights": WEIGHTS}
            )
        for file in (CONFIG, *TOKENIZER_FILES):
            if file in offered:
                huggingface_hub.hf_hub_download(name, file, tqdm_class=_Hidden)
        # The weights come last, so a folder that has them is whole.
        return Path(huggingface_hub.hf_hub_download(name, WEIGHTS, tqdm_class=Bar)).parent
    except ModelError:
        raise
    except Exception as error:  # The hub's client raises its HTTP library's errors, which change between releases.
        if interruptions:
            raise interruptions[0] from None
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404):
            raise NotOffered(_("Hugging Face does not offer an encoder named %s. Check the name.") % name) from error
        raise ModelError(
            _(
                "The encoder %(name)s could not be downloaded from Hugging Face (%(cause)s). Check the connection "
                "and the free disk space, or set SEMBLANZA_ENCODER to a folder that holds a copy."
            )
            % {"name": name, "cause": type(error).__name__}
        ) from error


class _Hidden(tqdm):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**{**settings, "disable": True})
