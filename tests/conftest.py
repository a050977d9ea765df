"""One small sample shop, with a small encoder that has seeded weights, taken through the real pipeline."""

import shutil

import pytest
from hypothesis import settings

from boxrec.batch.workers import Worker
from tests.shop import Shop, make_encoder, run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BOXREC_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        for name in ("RAY_ADDRESS", "BOXREC_STATE"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return make_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def published(tmp_path_factory, encoder):
    """Trained and refreshed by the commands. Tests only read it."""
    from boxrec.jobs.demo.shop import draw_shop

    shop = Shop(tmp_path_factory.mktemp("café shop"))
    draw_shop(shop.folder, items=240)
    labels = ("--labels", shop.folder / "looks.csv", "--encoder", encoder, "--epochs", 12)
    run("train", shop.catalogue, "--store", shop.store, "--out", shop.model, *labels)
    run("refresh", shop.catalogue, "--store", shop.store, "--model", shop.model)
    return shop


@pytest.fixture
def without_ray(monkeypatch):
    """The same jobs, in this process. test_cluster.py runs them on Ray."""
    monkeypatch.setattr("boxrec.batch.refresh.RayWorkers", lambda *_: Worker())


@pytest.fixture
def shop(published, tmp_path):
    """A copy to change."""
    shutil.copytree(published.folder, tmp_path / "shop")
    return Shop(tmp_path / "shop")
