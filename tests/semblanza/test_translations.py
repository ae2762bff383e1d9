import os
import shutil
import subprocess
import sys
from pathlib import Path

import polib
import pytest
from django.utils import translation

from modeling.ml import registry
from modeling.ml.interface import ModelError, Runtime
from tests.programs import program

ROOT = Path(__file__).parents[2]
CATALOGUE = Path("semblanza/locale/es/LC_MESSAGES/django.po")


def translations(entries):
    return {(entry.msgctxt, entry.msgid): entry.msgstr or entry.msgstr_plural for entry in entries}


def test_every_message_of_the_source_is_translated_and_compiled(tmp_path):
    """If this fails: ./run translate, fill in the gaps of the catalogue, and ./run translate again."""
    program("xgettext")
    for package in ("semblanza", "boards", "modeling", "augmentation", "labeling", "jobs"):
        shutil.copytree(ROOT / package, tmp_path / package)
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "semblanza.settings"}
    subprocess.run([sys.executable, "-m", "semblanza", "translate"], cwd=tmp_path, env=environment, check=True)
    current = polib.pofile(tmp_path / CATALOGUE)
    assert [entry.msgid for entry in current if not entry.translated()] == []
    assert translations(polib.mofile(str(ROOT / CATALOGUE.with_suffix(".mo")))) == translations(current)


def test_the_models_speak_the_users_language(tmp_path):
    with translation.override("es"), pytest.raises(ModelError, match="Los archivos del modelo"):
        registry.load(tmp_path, Runtime(tmp_path))
