"""Real Ray: embedded in a network namespace, and as two nodes with the store on a local S3 server."""

import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import boto3
import psutil
import pytest

from boxrec import BoxrecError
from boxrec.batch import cluster
from boxrec.batch.bundles.listing import listed
from boxrec.batch.bundles.model import BundleModel
from boxrec.batch.embedded import private_environment
from boxrec.batch.workers import ClusterOptions
from boxrec.shared.slots import SLOT_PAIRS
from boxrec.shared.snapshot import Snapshot
from boxrec.shared.storage import Folder
from tests.shop import BOXREC, ROOT, ask, free_port, largest_gap, process, run, serving, until

RAY = Path(sys.executable).with_name("ray")
KILLS = int(os.environ.get("BOXREC_TEST_KILLS", 4))
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def test_each_gpu_gets_an_actor_and_cpus_do_only_where_there_is_none():
    nodes = {"head": {"CPU": 0}, "large": {"CPU": 20}, "gpu": {"CPU": 8, "GPU": 2}}

    def asked(nodes, gpus):
        return [(cores, needs.get("num_gpus", 0)) for _, cores, needs in cluster._places(nodes, gpus)]

    assert asked(nodes, None) == [(4, 1)] * 2
    assert asked(nodes, 3) == [(4, 1)] * 3
    assert asked(nodes, 0) == [(6, 0), (7, 0), (7, 0), (8, 0)]


def can_isolate():
    return all(map(shutil.which, ("unshare", "ip", "strace"))) and not subprocess.call(
        ["unshare", "-rn", "true"], **QUIET
    )


@pytest.mark.skipif(not can_isolate(), reason="needs network namespaces, iproute2 and strace")
def test_embedded_ray_keeps_to_loopback(shop, tmp_path):
    isolated = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    traced = [
        "strace",
        "-fqq",
        "--seccomp-bpf",
        "-s0",
        "-e",
        "trace=bind,connect,sendto",
        "-o",
        tmp_path / "calls",
    ]
    subprocess.run(
        [*isolated, *traced, *BOXREC, "refresh", shop.catalogue, "--store", shop.store, "--rebuild"],
        check=True,
    )
    calls = [line for line in (tmp_path / "calls").read_text().splitlines() if "AF_INET" in line]
    assert sum("bind(" in call for call in calls) > 3
    assert {re.search(r'(?:inet_addr\(|AF_INET6, )"(.*?)"', call)[1] for call in calls} <= {
        "127.0.0.1",
        "::1",
        "::ffff:127.0.0.1",
    }
    assert not any("htons(53)" in call for call in calls)


@pytest.fixture(scope="module")
def bucket():
    port = free_port()
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ALLOW_HTTP": "true",
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
    }
    with (
        pytest.MonkeyPatch.context() as patch,
        process(sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port, **QUIET),
    ):
        for setting in settings.items():
            patch.setenv(*setting)
        until(lambda: ask(f"{settings['AWS_ENDPOINT_URL']}/moto-api/data.json") is not None)
        boto3.client("s3", region_name="us-east-1").create_bucket(Bucket="shop")
        yield Folder.at("s3://shop")


def actors(node):
    return [child for child in node.children(recursive=True) if child.name().startswith("ray::_Actor")]


def test_a_job_on_two_nodes_and_s3_survives_a_killed_worker(shop, bucket, encoder, without_ray, tmp_path):
    for path in (shop.catalogue, shop.folder / "looks.csv", *shop.folder.glob("images/*")):
        bucket.write(path.relative_to(shop.folder).as_posix(), path.read_bytes())
    source = shutil.copytree(
        ROOT, tmp_path / "source", symlinks=True, ignore=shutil.ignore_patterns(".*", "tests", "build")
    )
    port, dashboard = free_port(), free_port()
    address, url, store = f"127.0.0.1:{port}", f"http://127.0.0.1:{dashboard}", Folder.at("s3://shop/store")

    with ExitStack() as stack:
        environment = os.environ | stack.enter_context(private_environment())
        command = [sys.executable, "-m", "tests.two_nodes", str(port), str(dashboard)]
        nodes = stack.enter_context(psutil.Popen(command, cwd=ROOT, env=environment, stdin=subprocess.PIPE))
        until(lambda: not subprocess.call([RAY, "job", "list", "--address", url], env=environment, **QUIET))

        def submit(*entry_point):
            command = [RAY, "job", "submit", "--address", url, "--working-dir", ".", "--", *entry_point]
            return stack.enter_context(
                process(*command, cwd=source, env=environment, stdout=subprocess.PIPE, text=True)
            )

        def output_of(job):
            printed = job.communicate(timeout=400)[0]
            assert job.returncode == 0, printed
            return printed

        catalogue = "s3://shop/catalogue.csv"
        labels = ("--labels", "s3://shop/looks.csv", "--encoder", encoder, "--scorer", "attention")
        output_of(
            submit(
                RAY.with_name("boxrec"),
                "train",
                catalogue,
                "--store",
                store,
                "--out",
                "s3://shop/model",
                *labels,
            )
        )

        job = submit(*BOXREC, "refresh", catalogue, "--store", store, "--model", "s3://shop/model")
        until(lambda: store.entries("tiles"))
        (first,) = actors(nodes)
        first.suspend()  # it holds two jobs, and only a node that joins now can do the others
        os.write(nodes.stdin.fileno(), b"\n")
        until(lambda: len(store.entries("tiles")) >= len(SLOT_PAIRS) - cluster.JOBS_IN_FLIGHT)
        first.kill()
        assert "A worker died" in output_of(job)
        shop.refresh(model="s3://shop/model", force=True)
        assert largest_gap(Snapshot.live(store), shop.snapshot()) <= 1

        history = {
            "bundle-items": "bundle_id,item_id",
            "user-items": "user_id,item_id",
            "train": "user_id,bundle_id",
        }
        for name, header in history.items():
            Folder.at("s3://shop/history").write(f"{name}.csv", f"{header}\n1,1\n2,2\n".encode())
        output_of(submit(*BOXREC, "bundles", "train", "s3://shop/history", "--out", "s3://shop/ranker"))
        assert b"".join(listed(BundleModel.load(Folder.at("s3://shop/ranker")), 1, ["1"])).endswith(
            b"1,1,2\n"
        )

        arguments = ("refresh", catalogue, "--store", store, "--address", address)
        refused = run(*arguments, "--rebuild", "--gpus", 2, "--wait", 1, env=environment, succeeds=False)
        assert "It has 0 GPUs" in refused.stderr

        with serving(store) as server:
            assert ask(f"{server}/v1/boxes", {"budget": 400})["outfits"]
            report = json.loads(run(*arguments, "--json", env=environment).stdout)
            assert until(lambda: ask(f"{server}/v1/boxes", {"budget": 400})["snapshot"] == report["snapshot"])


def test_refreshes_killed_at_random_cost_no_request(shop, without_ray):
    """Each night gives every item one price, so a box that mixed two snapshots would show two."""
    rows, seen, failures, stop = shop.rows(), {}, [], threading.Event()

    def start_night(night):
        rows.append(shop.copy_of(rows[night], f"new-{night}"))
        shop.write([row | {"price": 10 + night} for row in rows])
        rebuild = ["--rebuild"] if night % 5 == 1 else []  # on an embedded Ray
        command = [*BOXREC, "refresh", shop.catalogue, "--store", shop.store, "--keep", "2", *rebuild]
        return subprocess.Popen(command, **QUIET)

    def load(url):
        while not stop.wait(0.005):
            try:
                box = ask(f"{url}/v1/boxes", {"budget": 400})
                seen.setdefault(box["snapshot"], set()).update(item["price"] for item in box["items"])
            except OSError as error:
                failures.append(error)

    start = time.monotonic()
    assert start_night(0).wait() == 0
    usual, generator = time.monotonic() - start, random.Random(0)
    with serving(shop.store) as url, ExitStack() as stack:
        threading.Thread(target=load, args=(url,), daemon=True).start()
        stack.callback(stop.set)
        for night in range(1, KILLS + 1):
            refresh = start_night(night)
            time.sleep(usual * generator.uniform(0.3, 1.3) * (2 if night % 5 == 1 else 1))
            refresh.send_signal(signal.SIGKILL)
            assert refresh.wait() in (0, -signal.SIGKILL)
        assert start_night(KILLS + 1).wait() == 0
        until(lambda: shop.snapshot().release.snapshot in seen)

    assert not failures
    assert all(len(prices) == 1 for prices in seen.values())
    last = shop.snapshot()
    shop.refresh(rebuild=True)
    assert largest_gap(last, shop.snapshot()) <= 1


def test_an_address_where_nothing_listens_gets_a_message(shop):
    with pytest.raises(BoxrecError, match="cannot reach Ray"):
        shop.refresh(rebuild=True, cluster=ClusterOptions(f"127.0.0.1:{free_port()}", wait=0))
