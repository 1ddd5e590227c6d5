import pytest

from descentlab.runtime.limits import limits


@pytest.fixture
def set_limits(monkeypatch):
    def change(**values):
        for name, value in values.items():
            monkeypatch.setattr(limits(), name, value)

    return change
