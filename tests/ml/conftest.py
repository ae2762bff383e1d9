import pytest

from modeling.ml.interface import Runtime
from tests import tiny_encoder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return tiny_encoder.build(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def runtime(tmp_path):
    return Runtime(tmp_path / "cache", "cpu")
