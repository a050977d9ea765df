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
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import boto3
import psutil
import pytest

from boxrec.batch import cluster
from boxrec.shared.snapshot import Snapshot
from boxrec.shared.storage import Folder
from tests.shop import BOXREC, ROOT, ask, free_port, largest_gap, process, run, serving, until

RAY = Path(sys.executable).with_name("ray")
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


@contextmanager
def node(environment, *options):
    ports = [
        f"--{name}-port={free_port()}"
        for name in ("dashboard-agent-listen", "dashboard-agent-grpc", "metrics-export", "runtime-env-agent")
    ]
    command = [
        RAY,
        "start",
        "--block",
        "--node-ip-address=127.0.0.1",
        "--num-cpus=1",
        "--object-store-memory=200000000",
    ]
    with process(
        *command, "--min-worker-port=0", "--max-worker-port=0", *ports, *options, env=environment, **QUIET
    ) as started:
        try:
            yield psutil.Process(started.pid)
        finally:
            for child in psutil.Process(started.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()


def actors(node):
    return [child for child in node.children(recursive=True) if child.name().startswith("ray::_Actor")]


def test_a_job_on_two_nodes_and_s3_survives_a_killed_worker(published, bucket, encoder, tmp_path):
    for path in (
        published.catalogue,
        published.folder / "looks.csv",
        *published.folder.glob("images/*"),
        *published.model.iterdir(),
    ):
        bucket.write(path.relative_to(published.folder).as_posix(), path.read_bytes())
    source = shutil.copytree(
        ROOT, tmp_path / "source", symlinks=True, ignore=shutil.ignore_patterns(".*", "tests", "build")
    )
    port, dashboard = free_port(), free_port()
    address, url, store = f"127.0.0.1:{port}", f"http://127.0.0.1:{dashboard}", Folder.at("s3://shop/store")

    with ExitStack() as stack:
        environment = os.environ | stack.enter_context(cluster.private_environment())
        head = stack.enter_context(
            node(
                environment,
                "--head",
                f"--port={port}",
                f"--dashboard-port={dashboard}",
                f"--ray-client-server-port={free_port()}",
            )
        )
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

        job = submit(
            *BOXREC, "refresh", "s3://shop/catalogue.csv", "--store", store, "--model", "s3://shop/model"
        )
        until(lambda: actors(head))
        late = stack.enter_context(node(environment, f"--address={address}"))
        until(lambda: actors(late) and store.entries("tiles"), 300)
        for actor in actors(head):
            actor.kill()
        assert "A worker died" in output_of(job)
        assert largest_gap(Snapshot.live(store), published.snapshot()) <= 1

        labels = ("--labels", "s3://shop/looks.csv", "--encoder", encoder, "--scorer", "attention")
        installed = RAY.with_name("boxrec")
        output_of(
            submit(
                installed,
                "train",
                "s3://shop/catalogue.csv",
                "--store",
                store,
                "--out",
                "s3://shop/attention",
                *labels,
            )
        )
        arguments = (
            "refresh",
            "s3://shop/catalogue.csv",
            "--store",
            store,
            "--model",
            "s3://shop/attention",
            "--address",
            address,
        )
        refused = run(*arguments, "--gpus", 2, "--wait", 1, env=environment, succeeds=False)
        assert "It has 0 GPUs" in refused.stderr

        with serving(store) as server:
            assert ask(f"{server}/v1/boxes", {"budget": 400})["outfits"]
            report = json.loads(run(*arguments, "--json", env=environment).stdout)
            assert until(lambda: ask(f"{server}/v1/boxes", {"budget": 400})["snapshot"] == report["snapshot"])


@pytest.mark.parametrize("kills", [int(os.environ.get("BOXREC_KILLS", 6))])
def test_refreshes_killed_at_random_cost_no_request(shop, kills):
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
        for night in range(1, kills + 1):
            refresh = start_night(night)
            time.sleep(usual * generator.uniform(0.3, 1.3) * (2 if night % 5 == 1 else 1))
            refresh.send_signal(signal.SIGKILL)
            assert refresh.wait() in (0, -signal.SIGKILL)
        assert start_night(kills + 1).wait() == 0
        until(lambda: shop.snapshot().release.snapshot in seen)

    assert not failures
    assert all(len(prices) == 1 for prices in seen.values())
    last = shop.snapshot()
    run("refresh", shop.catalogue, "--store", shop.store, "--rebuild")
    assert largest_gap(last, shop.snapshot()) <= 1
