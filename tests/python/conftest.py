import numpy as np
import pytest


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture
def noise(random):
    return lambda *shape: random.standard_normal((*shape, 2), "f4").view("c8")[..., 0]
