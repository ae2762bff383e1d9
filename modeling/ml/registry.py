"""Finds a model by name, and keeps it in a folder that says what it holds."""

import hashlib
import json
import pkgutil
from dataclasses import asdict
from pathlib import Path

from modeling.ml.interface import Model, ModelError, Options, Runtime
from modeling.ml.wording import _

FORMAT = 1
MANIFEST = "semblanza.json"

# Named, not imported: the web process lists the models and must not load torch.
MODELS = {
    "fast": "modeling.ml.fast.model:FastModel",
    "bert": "modeling.ml.transformer:Bert",
    "roberta": "modeling.ml.transformer:Roberta",
    "awd-lstm": "modeling.ml.awd_lstm.model:AwdLstm",
    "average": "modeling.ml.ensembles:Average",
    "median": "modeling.ml.ensembles:Median",
    "majority": "modeling.ml.ensembles:Majority",
    "stacking": "modeling.ml.ensembles:Stacking",
}
ENSEMBLES = ("average", "median", "majority", "stacking")


def create(options: Options, runtime: Runtime) -> Model:
    return _kind(options.model)(options, runtime)


def save(model: Model, folder: Path) -> None:
    """The manifest is written last, so a folder that has one is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    model.save(folder)
    files = {path.relative_to(folder).as_posix(): _digest(path) for path in sorted(folder.rglob("*")) if path.is_file()}
    manifest = {"format": FORMAT, "options": asdict(model.options), "notes": model.notes, "files": files}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2))


def load(folder: Path, runtime: Runtime) -> Model:
    try:
        manifest = json.loads((folder / MANIFEST).read_text())
        damaged = [name for name, digest in manifest["files"].items() if _digest(folder / name) != digest]
    except (OSError, ValueError, KeyError) as error:
        raise ModelError(_("The model's files are missing or damaged. Activate another version or retrain.")) from error
    if manifest["format"] > FORMAT:
        raise ModelError(_("This model was saved by a newer Semblanza. Upgrade to use it."))
    if damaged:
        raise ModelError(_("The model's file %s is damaged. Activate another version or retrain.") % damaged[0])
    options = Options(**manifest["options"])
    model = _kind(options.model).load(folder, options, runtime)
    model.notes = manifest["notes"]
    return model


def _kind(name: str) -> type[Model]:
    if name not in MODELS:
        raise ModelError(
            _("There is no model named %(name)s. Choose from %(models)s.")
            % {"name": repr(name), "models": ", ".join(MODELS)}
        )
    return pkgutil.resolve_name(MODELS[name])


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
