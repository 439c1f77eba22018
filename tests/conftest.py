import gc
import os

# The workers already fill the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["THIRTYONE_THINK_AHEAD"] = "0"

import hypothesis
import pytest

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No test touches the working tree, or the user's saved games."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture(autouse=True)
def short_collections():
    """Each training run ends with one, which need not scan every library again."""
    gc.collect()
    gc.freeze()
