import pytest

from labeling.intake import imports
from labeling.intake.entries import Options
from tests.labeling.intake.files import as_csv


@pytest.fixture
def take(project, tmp_path):
    """take(rows, bytes or path, ..., **options) imports them together, as the command does."""

    def run(*contents, into=project, preview=False, **options):
        paths = {}
        for number, content in enumerate(contents):
            path = content
            if isinstance(content, list | bytes):
                path = tmp_path / f"file{number or ''}.csv"
                path.write_bytes(content if isinstance(content, bytes) else as_csv(content))
            paths[path.name] = path
        return imports.import_here(into, paths, Options(**options), preview=preview)

    return run
