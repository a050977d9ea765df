"""One small sample shop, with a small encoder that has seeded weights, taken through the real pipeline."""

import shutil

import pytest
from hypothesis import settings

from boxrec.batch import training
from boxrec.shared.storage import Folder
from tests.shop import Shop, make_encoder, skip_ray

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
    """Trained and refreshed. Tests only read it."""
    from boxrec.jobs.demo.shop import draw_shop

    shop = Shop(tmp_path_factory.mktemp("café shop"))
    draw_shop(shop.folder, items=240)
    options = training.Options(encoder=str(encoder), epochs=12)
    with pytest.MonkeyPatch.context() as patch:
        skip_ray(patch)
        looks = [str(shop.folder / "looks.csv")]
        training.train(str(shop.catalogue), looks, Folder.at(shop.store), Folder.at(shop.model), options)
        shop.refresh(model=str(shop.model))
    return shop


@pytest.fixture
def without_ray(monkeypatch):
    skip_ray(monkeypatch)


@pytest.fixture
def shop(published, tmp_path):
    """A copy to change."""
    shutil.copytree(published.folder, tmp_path / "shop")
    return Shop(tmp_path / "shop")
