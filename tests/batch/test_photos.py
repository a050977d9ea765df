"""A Shopify export whose photos are on a loopback server, through the refresh."""

import io
import pickle

import numpy as np
import pytest
from PIL import Image, ImageDraw

import boxrec
from boxrec.batch import fetching, photos, shots
from boxrec.batch.catalogue import Settings
from boxrec.batch.plainest import plainest
from boxrec.batch.workers import Worker
from boxrec.shared.features import FeatureTable
from boxrec.shared.storage import Folder
from tests.exports import more, product, write_rows
from tests.photo_host import photo_host
from tests.shop import Shop


class Remote(Worker):
    """Gets its task as a Ray actor does, and notes its jobs."""

    def __init__(self):
        super().__init__()
        self.jobs = []

    def map(self, task, jobs):
        for job, result in super().map(pickle.loads(pickle.dumps(task)), jobs):
            self.jobs.append(job)
            yield job, result


def as_png(photo):
    photo.save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def scene(content):
    """The photo, small, on a busy ground."""
    ground = Image.fromarray(np.random.default_rng(0).integers(0, 255, (12, 12, 3), np.uint8)).resize(
        (300, 300)
    )
    ground.paste(Image.open(io.BytesIO(content)).resize((100, 100)), (100, 100))
    return as_png(ground)


@pytest.fixture
def web(published, tmp_path, monkeypatch):
    """A shop with an empty store. Its export has a product for each of the sample shop's items."""
    shop, items = Shop(tmp_path), list({row["id"]: row for row in published.rows()}.values())[::2]
    shop.workers = Remote()
    monkeypatch.setattr("boxrec.batch.nightly.refresh.RayWorkers", lambda *_: shop.workers)
    monkeypatch.setattr(fetching, "FIRST_PAUSE", 0)
    with photo_host(
        {f"/{row['id']}": (published.folder / row["image"]).read_bytes() for row in items}
    ) as shop.host:

        def night(**paths):
            """`paths` give some products other photos."""
            rows = []
            for row in items:
                first, *others = (shop.host.url + path for path in paths.get(row["id"], [f"/{row['id']}"]))
                rows.append(product(row["id"], row["title"], Type=row["slot"], Image_Src=first))
                rows += [more(row["id"], Image_Src=other) for other in others]
            write_rows(shop.catalogue, rows)
            shop.host.sent.clear()
            options = {"allowed_hosts": ("127.0.0.1",), "settings": Settings(currency="USD")}
            return shop.refresh(model=str(published.model), **options)

        shop.night, shop.ids = night, [row["id"] for row in items]
        yield shop


def photo_of(shop, id):
    return shop.snapshot().items.text("photo")[shop.snapshot().row_of[id]]


def test_workers_fetch_and_a_bad_host_costs_only_its_items(web, monkeypatch):
    monkeypatch.setattr(shots, "AHEAD", 1)
    monkeypatch.setattr(photos, "ADDRESSES_A_JOB", 32)
    monkeypatch.setattr(fetching, "MAX_BYTES", 10**6)
    web.host.delay = 0.02
    faults = dict(zip(web.ids[-6:], ("flaky", "cut", "html", "endless", "down", "inward"), strict=True))
    web.host.photos[f"/{web.ids[30]}"] = web.host.photos[f"/{web.ids[0]}"]  # two tops

    report = web.night(**{id: [f"/{fault}/{id}"] for id, fault in faults.items()})

    assert [problem["id"] for problem in report.problems] == web.ids[-4:]
    assert (report.items, report.encoded) == (len(web.ids) - 4, len(web.ids) - 5)
    assert sum(len(getattr(job, "shots", ())) for job in web.workers.jobs) > len(web.ids) / 2
    assert 1 < web.host.busiest <= fetching.CONNECTIONS_A_HOST
    box = boxrec.Recommender(web.store).box(budget=200)
    assert (bool(box.outfits), box.currency) == (True, "USD")


def test_later_nights_ask_only_what_has_changed_and_keep_what_fails(web):
    web.night()
    changed, down, moved, renamed = web.ids[:4]
    before = {id: photo_of(web, id) for id in web.ids[:4]}
    web.host.photos[f"/{changed}"] = scene(web.host.photos[f"/{changed}"])
    del web.host.photos[f"/{down}"]

    report = web.night(**{moved: [f"/html/{moved}"], renamed: [f"/v2/{renamed}"]})

    assert sorted(web.host.sent) == sorted([f"/{changed}", f"/v2/{renamed}"])
    assert (report.items, report.encoded) == (len(web.ids), 1)
    assert [(problem["id"], problem["kept"]) for problem in report.problems] == [(down, True), (moved, True)]
    assert [id for id, photo in before.items() if photo_of(web, id) != photo] == [changed]


def test_the_plainest_photo_is_encoded_and_the_first_is_shown(web):
    one, twin = web.ids[:2]
    web.host.photos["/scene"] = scene(web.host.photos[f"/{one}"])
    paths = {one: ["/scene", "/gone", f"/{one}"], twin: [f"/{one}"]}
    web.night(**paths)

    (table,) = FeatureTable.all(Folder.at(web.store))
    chosen, plain = table.read([photo_of(web, one), photo_of(web, twin)], "vector")
    assert np.allclose(chosen, plain, atol=0.01)
    assert Image.open(web.store / "thumbnails" / photo_of(web, one)).size == (300, 300)
    assert (web.night(**paths).encoded, web.host.sent) == (0, [])
    web.host.photos[f"/{one}"] = web.host.photos[f"/{twin}"]
    assert web.night(**paths).encoded == 2


def test_a_size_chart_a_close_up_and_a_broken_file_are_not_the_plainest(published):
    content = (published.folder / published.rows()[0]["image"]).read_bytes()
    photo, chart = Image.open(io.BytesIO(content)), Image.new("RGB", (500, 500), "white")
    ImageDraw.Draw(chart).multiline_text((30, 30), "M   96 cm   38 in   70 cm\n" * 9, "black", font_size=36)
    close_up = photo.crop((photo.width // 4, photo.height // 4, photo.width // 2, photo.height // 2))
    assert (
        plainest([scene(content), as_png(chart), as_png(close_up), b"<html>", content, content], "top") == 4
    )
    assert plainest([b"<html>", content], "top") == 0
