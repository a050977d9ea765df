import pytest

from tests.serve.toys import make_toy


@pytest.fixture(scope="session")
def toys(tmp_path_factory):
    return [make_toy(tmp_path_factory.mktemp("toy"), seed) for seed in range(6)]


@pytest.fixture(scope="session")
def roomy(tmp_path_factory):
    """More items than a pool holds, all of which match."""
    sizes = {"top": 60, "bottom": 40, "shoes": 40, "dress": 30, "outerwear": 8, "bag": 8}
    return make_toy(tmp_path_factory.mktemp("roomy"), 0, sizes, least_score=100)
