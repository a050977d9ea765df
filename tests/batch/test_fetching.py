"""Photos from a folder, and from a loopback server that these tests start."""

from ipaddress import ip_address
from types import SimpleNamespace

import pytest

from boxrec.batch import fetching
from boxrec.batch.fetching import Fetched, Fetcher, FetchError
from tests.photo_host import photo_host


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setattr(fetching, "FIRST_PAUSE", 0)
    with photo_host({"/photo": b"photo"}) as server:
        yield server


def test_an_unchanged_photo_is_not_sent_again(host):
    fetcher = Fetcher("catalogue.csv", ["127.0.0.1"])
    fetched = fetcher.fetch(f"{host.url}/moved/photo")
    assert fetched.content == b"photo"
    assert fetcher.fetch(f"{host.url}/photo", fetched.validator) == Fetched(fetched.validator, None)


@pytest.mark.parametrize("fault", ["flaky", "cut"])
def test_a_passing_fault_is_tried_again(host, fault):
    assert Fetcher("catalogue.csv", ["127.0.0.1"]).fetch(f"{host.url}/{fault}/photo").content == b"photo"


def test_a_host_that_asks_for_a_pause_gets_it(host, monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(fetching, "time", clock)
    assert Fetcher("catalogue.csv", ["127.0.0.1"]).fetch(f"{host.url}/busy/photo").content == b"photo"
    assert clock.now == 7


def test_an_internal_host_is_not_asked_unless_it_is_allowed(host):
    with pytest.raises(FetchError, match=r"--allow-host 127\.0\.0\.1"):
        Fetcher("catalogue.csv").fetch(f"{host.url}/photo")
    with pytest.raises(FetchError, match="--allow-host localhost"):
        Fetcher("catalogue.csv", ["127.0.0.1"]).fetch(f"{host.url}/inward")
    assert host.asked == ["/inward"]


@pytest.mark.parametrize(
    "address", ["10.0.0.1", "169.254.0.1", "100.64.0.1", "::1", "::ffff:10.0.0.1", "fe80::1", "224.0.0.1"]
)
def test_these_addresses_are_internal(address):
    assert not fetching.is_public(ip_address(address))


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        *(("/gone", "404"), ("/loop", "redirects"), ("/endless", "is over"), ("/closed", "pause of over")),
        *(("/silent", "silent"), ("/drip", "took over"), ("/stammer", "connection failed")),
    ],
)
def test_a_bad_answer_gives_its_reason(host, path, reason, monkeypatch):
    for name, limit in {"MAX_BYTES": 1000, "ATTEMPTS": 1}.items():
        monkeypatch.setattr(fetching, name, limit)
    if limit := {"/silent": "SILENT_SECONDS", "/drip": "SECONDS_A_PHOTO", "/stammer": "SECONDS_A_PHOTO"}.get(
        path
    ):
        monkeypatch.setattr(fetching, limit, 0.1)
    with pytest.raises(FetchError, match=reason):
        Fetcher("catalogue.csv", ["127.0.0.1"]).fetch(host.url + path)


def test_a_host_that_is_down_is_given_up_on(host, monkeypatch):
    monkeypatch.setattr(fetching, "FAILURES_OF_A_DEAD_HOST", 2)
    fetcher = Fetcher("catalogue.csv", ["127.0.0.1"])
    for path, reason in (("/gone", "404"), ("/down", "503"), ("/down", "503"), ("/photo", "not asked again")):
        with pytest.raises(FetchError, match=reason):
            fetcher.fetch(host.url + path)
    assert "/photo" not in host.asked


def test_paths_stay_in_the_catalogues_folder(tmp_path):
    (tmp_path / "shop/photos").mkdir(parents=True)
    for path in ("secret", "shop/photos/é #1.jpg"):
        (tmp_path / path).write_bytes(b"photo")
    fetcher = Fetcher(str(tmp_path / "shop/catalogue.csv"))
    for image in ("photos/é #1.jpg", "./photos\\é #1.jpg", str(tmp_path / "shop/photos/é #1.jpg")):
        assert fetcher.fetch(image, fetcher.fetch(image).validator).content is None
    for image in (
        "../secret",
        "photos/../../secret",
        str(tmp_path / "secret"),
        f"file://{tmp_path}/secret",
        "s3://another-bucket/secret",
        "photos",
        "a\0b",
    ):
        with pytest.raises(FetchError):
            fetcher.fetch(image)
