import pytest

from tests.compiled.scratch import Scratch


@pytest.fixture
def scratch(tmp_path):
    return Scratch(tmp_path)
