import tempfile

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def leaves_no_temporary_file(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield
    assert not list(folder.iterdir())


@pytest.fixture
def problem():
    """A matrix of 60 x 12, the true unknowns, and readings without error."""
    rng = np.random.default_rng(1)
    m, x = rng.lognormal(size=(60, 12)) * (rng.random((60, 12)) < 0.4), rng.uniform(1, 5, 12)
    m[:, 0] += 0.1
    return m, x, m @ x
