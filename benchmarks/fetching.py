"""Photos a second from one loopback host, new and then unchanged: python -m benchmarks.fetching"""

import os
import time

from boxrec.batch.fetching import Fetcher
from boxrec.batch.photos import Photos, new_photos
from boxrec.batch.shots import Shot
from tests.photo_host import photo_host

PHOTO_BYTES = 200_000


def night(shots: list[Shot], before: Photos) -> tuple[Photos, float]:
    photos, encoded = Photos(), {photo.hash for photo in before.found.values()}
    start = time.perf_counter()
    for _ in new_photos(shots, before, encoded, Fetcher("catalogue.csv", ["127.0.0.1"]), photos):
        pass
    assert not photos.failed, photos.failed
    return photos, len(shots) / (time.perf_counter() - start)


def main() -> None:
    print("| Photos | Host's delay, ms | New, a second | Unchanged, a second |\n" + "| --- " * 4 + "|")
    for count, delay in ((300, 0), (3000, 0), (600, 50)):
        with photo_host({f"/{n}": os.urandom(PHOTO_BYTES) for n in range(count)}, delay / 1000) as host:
            shots = [Shot(host.url + path, "top") for path in host.photos]
            photos, first = night(shots, Photos())
            print(f"| {count:,} | {delay} | {first:,.0f} | {night(shots, photos)[1]:,.0f} |")


if __name__ == "__main__":
    main()
