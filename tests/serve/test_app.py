import json
import logging
import shutil

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.testclient import TestClient

import boxrec
from boxrec.serve.app import create_app
from boxrec.serve.boxes import recommend
from boxrec.serve.live.follower import Follower
from boxrec.serve.request import BoxRequest
from boxrec.shared.events.database import Database
from boxrec.shared.storage import Folder
from tests.shop import run, until


@pytest.fixture(scope="module")
def client(published, tmp_path_factory):
    store = shutil.copytree(published.store, tmp_path_factory.mktemp("served") / "store")
    return TestClient(create_app(Folder.at(store)))


def follow(shop):
    return Follower(Folder.at(shop.store), Database(None))


def test_http_python_and_the_command_give_one_box(client, published, tmp_path):
    request = {"budget": 450.5, "occasion": "Formal", "liked": ["top-001"]}
    (tmp_path / "request.json").write_text(json.dumps(request), "utf-8-sig")
    boxes = [
        client.post("/v1/boxes", json=request).json(),
        json.loads(msgspec.json.encode(boxrec.Recommender(published.store).box(**request))),
        json.loads(run("box", "--store", published.store, tmp_path / "request.json").stdout),
    ]
    assert len({box.pop("box_id") for box in boxes}) == 3
    assert boxes[0] == boxes[1] == boxes[2]
    assert boxes[0]["currency"] == "EUR"
    assert "pool" not in boxes[0]
    assert client.get(boxes[0]["items"][0]["thumbnail"]).content.startswith(b"\xff\xd8")


@pytest.mark.parametrize(
    ("body", "status", "code", "field"),
    [
        (b"", 400, "invalid_json", None),
        (b'{"budget": NaN}', 400, "invalid_json", None),
        (b'{"budget": 5, "occasion": "\xff"}', 400, "invalid_json", None),
        (b"[" * 100_000, 422, "invalid_request", None),
        (b" " * 300_000, 413, "too_large", None),
        (b"{}", 422, "missing_field", "budget"),
        (b'{"budget": "500"}', 422, "invalid_field", "budget"),
        (b'{"budget": true}', 422, "invalid_field", "budget"),
        (b'{"budget": -1}', 422, "invalid_field", "budget"),
        (b'{"budget": 1e999}', 422, "invalid_field", "budget"),
        (b'{"budget": 5, "colour": "red"}', 422, "unknown_field", "colour"),
        (b'{"budget": 5, "gender": "male"}', 422, "invalid_field", "gender"),
        (b'{"budget": 5, "liked": ["nothing"]}', 422, "unknown_item", "liked"),
        (b'{"budget": 5, "liked": [7]}', 422, "invalid_field", "liked"),
        (b'{"budget": 5, "price_ranges": {"hat": [0, 1]}}', 422, "invalid_field", "price_ranges"),
        (b'{"budget": 5, "price_ranges": {"top": [9, 1]}}', 422, "invalid_field", "price_ranges"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_request_names_its_field(client, body, status, code, field):
    answer = client.post("/v1/boxes", content=body)
    error = answer.json()["error"]
    assert (answer.status_code, error["code"], error["field"]) == (status, code, field)


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | st.sampled_from(["top", "top-001", "men"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["top", "bag", "x"]), inner),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from(BoxRequest.__struct_fields__), values, max_size=2))
def test_no_body_breaks_the_server(client, fields):
    answer = client.post("/v1/boxes", content=json.dumps({"budget": 300} | fields))
    assert answer.status_code == 200 or set(answer.json()["error"]) == {"code", "message", "field"}


@pytest.mark.parametrize(
    ("path", "status"), [("/v1/boxes", 405), ("/nowhere", 404), ("/thumbnails/..%2Freleases", 404)]
)
def test_other_mistakes_are_json_too(client, path, status):
    answer = client.get(path)
    assert answer.status_code == status
    assert path[:5] in answer.json()["error"]["message"]


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.unlink()
    path.write_bytes(content)


@pytest.mark.parametrize("damage", ["tile", "items", "manifest", "newer"])
def test_a_bad_snapshot_is_refused_and_the_old_one_serves(shop, damage, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("boxrec"), "propagate", True)
    follower = follow(shop)
    before = recommend(follower.shelf, BoxRequest(400))
    shop.write([*shop.rows(), shop.copy_of(shop.rows()[0], "new")])
    shop.refresh()
    manifest = shop.store / "releases/2.json"
    if damage == "newer":
        manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    else:
        pattern = {"tile": "tiles/2-*", "items": "items/2-*/data/*", "manifest": "releases/2.json"}[damage]
        flip_a_byte(next(shop.store.glob(pattern)))

    with pytest.raises(boxrec.BoxrecError, match="upgrade" if damage == "newer" else "is damaged"):
        follower.poll()
    assert recommend(follower.shelf, BoxRequest(400)).items == before.items
    assert follow(shop).shelf.snapshot.release.snapshot == before.snapshot
    assert "older snapshot" in caplog.text


def test_retention_spares_what_a_server_is_reading(shop, monkeypatch):
    monkeypatch.setattr("boxrec.serve.live.follower.POLL_SECONDS", 1000)
    with follow(shop).following():
        until(lambda: list(shop.store.glob("readers/*")))
        for _ in range(3):
            shop.refresh(keep=2)
        assert sorted(path.stem for path in shop.store.glob("releases/*")) == ["1", "3", "4"]
        assert list(shop.store.glob("items/1-*"))
    shop.refresh()
    assert sorted(path.name[0] for path in shop.store.glob("items/*.lance")) == ["4", "5"]
