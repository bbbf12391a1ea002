from importlib.util import find_spec

import numpy as np
import pytest
from support.programs import missing


@pytest.fixture(autouse=True)
def rig_extra():
    if not (find_spec("numba") and find_spec("scipy")):
        missing("the rig extra")


@pytest.fixture(scope="session")
def sentence(speech):
    """Three seconds at 16 kHz."""
    return speech[:48_000] * np.linspace(60, 0, 48_000, dtype=np.float32).clip(max=1)
