"""A loopback server of photos. A path's first part may name a way to misbehave: `/flaky/a.jpg`."""

import hashlib
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        host = self.server
        with host.lock:
            is_first = self.path not in host.asked
            host.asked.append(self.path)
            host.busy += 1
            host.busiest = max(host.busiest, host.busy)
        host.stopped.wait(host.delay)
        with host.lock:
            host.busy -= 1
        fault, _, rest = self.path[1:].partition("/")
        content = host.photos.get(self.path) or host.photos.get(f"/{rest}")
        with suppress(OSError):
            self.misbehave(fault, f"/{rest}", is_first) or self.send_photo(content)

    def misbehave(self, fault, rest, is_first):
        answers = {
            "moved": (302, {"Location": rest}),
            "loop": (302, {"Location": "/loop"}),
            "inward": (302, {"Location": f"http://localhost:{self.server.server_port}{rest}"}),
            "down": (503, {}),
            "closed": (429, {"Retry-After": "3600"}),
            "html": (200, {}, b"<html>Not found</html>"),
        }
        if is_first:
            answers |= {"flaky": (500, {}), "busy": (429, {"Retry-After": "7"})}
            answers["cut"] = (200, {"Content-Length": "99", "Connection": "close"}, b"pho")
        body = b"HTTP/1.1 200 OK\r\n\r\n"
        streams = {
            "silent": (b"", b"", 1),
            "stammer": (b"HTTP/1.1 2", b"0", 0.02),
            "drip": (body, b"x", 0.02),
            "endless": (body, bytes(1 << 16), 0),
        }
        if fault in streams:
            start, piece, pause = streams[fault]
            self.wfile.write(start)
            while not self.server.stopped.wait(pause):
                self.wfile.write(piece)
        elif fault in answers:
            self.answer(*answers[fault])
        return fault in streams or fault in answers

    def send_photo(self, content):
        if content is None:
            return self.answer(404, {})
        tag = f'"{hashlib.sha256(content).hexdigest()}"'
        if self.headers["If-None-Match"] == tag:
            return self.answer(304, {})
        self.server.sent.append(self.path)
        return self.answer(200, {"ETag": tag}, content)

    def answer(self, status, headers, content=b""):
        self.send_response(status)
        for header in ({"Content-Length": str(len(content))} | headers).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@contextmanager
def photo_host(photos, delay=0.0):
    """`photos` are bytes by path. It notes the paths `asked` for and `sent`, and its `busiest` moment."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as host:
        host.socket.listen(128)
        host.url, host.photos, host.delay = f"http://127.0.0.1:{host.server_port}", photos, delay
        host.asked, host.sent, host.busy, host.busiest = [], [], 0, 0
        host.lock, host.stopped = threading.Lock(), threading.Event()
        host.handle_error = lambda *_: None  # clients hang up on purpose
        threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield host
        finally:
            host.stopped.set()
            host.shutdown()
