import functools
import os

import library
import numpy as np
import pytest

load_ours = functools.cache(library.ours)


@pytest.fixture(params=["scalar", "sse4", "avx2", "avx512"])
def argand(request):
    loaded = load_ours(request.param)
    if loaded.machine != "argand_" + request.param and (request.param, loaded.machine) != (
        "sse4",
        "argand_neon",
    ):
        pytest.skip(f"this CPU lacks {request.param}")
    return loaded


@pytest.fixture
def fastest():
    return load_ours("")


@pytest.fixture(scope="session")
def stock():
    loaded = library.Library(os.environ["STOCK_VOLK"])
    assert "argand" not in loaded.machine
    return loaded


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture(autouse=True)
def _quiet_numpy():
    with np.errstate(all="ignore"):
        yield
