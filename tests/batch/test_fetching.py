"""Photos from a folder, and from a loopback server that these tests start."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import pytest

from boxrec.batch import fetching
from boxrec.batch.fetching import Fetched, Fetcher, FetchError


@pytest.fixture
def host():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            status, headers = {
                "/moved": (302, {"Location": "/photo"}),
                "/loop": (302, {"Location": "/loop"}),
                "/inward": (302, {"Location": f"http://localhost:{server.server_port}/photo"}),
                "/gone": (404, {}),
                "/down": (503, {}),
                "/busy": (503 if server.asked.count("/busy") == 1 else 200, {}),
            }.get(self.path, (304 if self.headers["If-None-Match"] == '"v1"' else 200, {"ETag": '"v1"'}))
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            if status == 200:
                self.wfile.write(b"photo" * (999 if self.path == "/huge" else 1))

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_an_unchanged_photo_is_not_sent_again(host):
    fetcher = Fetcher("catalogue.csv", ["127.0.0.1"])
    assert fetcher.fetch(f"{host.url}/moved") == Fetched('"v1"', b"photo")
    assert fetcher.fetch(f"{host.url}/photo", '"v1"') == Fetched('"v1"', None)
    assert fetcher.fetch(f"{host.url}/busy").content == b"photo"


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


@pytest.mark.parametrize(("path", "reason"), [("/gone", "404"), ("/loop", "redirects"), ("/huge", "over")])
def test_a_bad_answer_gives_its_reason(host, path, reason, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_BYTES", 1000)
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
        "photos",
        "a\0b",
    ):
        with pytest.raises(FetchError):
            fetcher.fetch(image)
