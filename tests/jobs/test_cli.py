import csv
import json
import re
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from boxrec.jobs.cli import main
from boxrec.jobs.demo import REQUEST
from tests.shop import BOXREC, ROOT, ask, free_port, process, run, until


def boxrec(*arguments):
    """In this process, where an unexpected error is raised."""
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_check_lists_items_and_problems(tmp_path):
    (tmp_path / "c.csv").write_text(
        "id,slot,title,price,image\n007,Top,Tee,19.99,a.jpg\n8,top,Tee,ask us,b.jpg\n"
    )
    found = json.loads(boxrec("check", tmp_path / "c.csv", "--json").stdout)
    assert [(item["id"], item["price"], item["in_stock"]) for item in found["items"]] == [
        ("007", 19.99, True)
    ]
    assert [(problem["row"], problem["id"]) for problem in found["problems"]] == [(3, "8")]


def test_score_keeps_the_order_and_takes_either_item_first(published, tmp_path):
    pairs = [("top-001", "shoes-001"), ("top-001", "top-002"), ("shoes-001", "top-001")]
    (tmp_path / "p.csv").write_text("item_a,item_b\n" + "".join(f"{a},{b}\n" for a, b in pairs))
    header, *rows = csv.reader(
        boxrec("score", "--store", published.store, tmp_path / "p.csv").stdout.splitlines()
    )
    assert header == ["item_a", "item_b", "score", "match"]
    assert [tuple(row[:2]) for row in rows] == pairs
    assert rows[1][2:] == ["0", "0"]
    assert rows[0][2:] == rows[2][2:]
    assert float(rows[0][2]) == pytest.approx(published.snapshot().score(*pairs[0])[0], abs=1e-3)


def test_status_dry_run_and_rollback(shop):
    first = json.loads(boxrec("status", "--store", shop.store, "--json").stdout)
    assert first["items"] == sum(first["slots"].values()) == 240
    assert (
        "0 photos to encode" in boxrec("refresh", shop.catalogue, "--store", shop.store, "--dry-run").stdout
    )
    assert "Snapshot 2-" in boxrec("refresh", shop.catalogue, "--store", shop.store).stdout
    assert first["snapshot"] in boxrec("rollback", "--store", shop.store).stdout
    assert "release 3 (a rollback to 1)" in boxrec("status", "--store", shop.store).stdout
    next(shop.store.glob("tiles/*")).unlink()
    assert "is missing" in boxrec("status", "--store", shop.store).stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("check none.csv", "none.csv: no such file"),
        ("check looks.csv", "column"),
        ("check images", "images"),
        ("refresh catalogue.csv --store new --model images", "no model in"),
        ("refresh catalogue.csv --store store --strictness nan", "from 0 to 1"),
        ("refresh catalogue.csv --store gs://new", "s3://"),
        ("refresh catalogue.csv --store looks.csv --model model", "looks.csv"),
        ("train catalogue.csv --store new --out m --labels none.csv", "none.csv: no such file"),
        ("train catalogue.csv --store new --out m --labels looks.csv --scorer best", "towers or attention"),
        ("train catalogue.csv --store new --out looks.csv --labels looks.csv", "cannot write"),
        ("score --store store pairs.csv", 'pairs.csv, row 2: item "y"'),
        ("box --store store looks.csv", "looks.csv: the request is not valid JSON"),
        ("box --store new request.json", "has no snapshot"),
        ("serve --store new", "has no snapshot"),
        ("status --store new", "has no snapshot"),
        ("rollback --store store", "no earlier snapshot"),
        ("demo --folder images", "holds other files"),
    ],
)
def test_a_mistake_gets_one_message(shop, command, message, monkeypatch):
    monkeypatch.chdir(shop.folder)
    (shop.folder / "pairs.csv").write_text("item_a,item_b\ntop-001,y\n")
    (shop.folder / "request.json").write_text('{"budget": 1}')
    port = ["--port", free_port()] if command.startswith(("serve", "demo")) else []
    result = boxrec(*command.split(), *port)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr.splitlines()[-1]
    assert not (shop.folder / "new").exists()


def can_mount():
    return shutil.which("unshare") and not subprocess.call(
        ["unshare", "-rm", "true"], stderr=subprocess.DEVNULL
    )


@pytest.mark.skipif(not can_mount(), reason="needs mount namespaces")
def test_a_full_disk_is_named_and_the_snapshot_stays(shop, tmp_path):
    (tmp_path / "disk").mkdir()
    script = """
        mount -t tmpfs -o size=30m none disk && cp -r shop/store disk/ || exit
        cat /dev/zero > disk/filler 2> /dev/null
        "$@" refresh shop/catalogue.csv --store disk/store && exit 9
        echo '{"budget": 400}' | "$@" box --store disk/store -
    """
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", script, "sh", *BOXREC],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    assert re.search("^Error: .*[Nn]o space left", done.stderr, re.MULTILINE)
    assert "Traceback" not in done.stderr
    assert json.loads(done.stdout)["snapshot"] == shop.snapshot().release.snapshot


def test_the_demo_serves_the_request_that_it_prints(tmp_path):
    port = free_port()
    with process(
        *BOXREC, "demo", "--items", 90, "--port", port, cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as demo:
        assert any(json.dumps(REQUEST) in line for line in demo.stdout)
        assert len(until(lambda: ask(f"http://127.0.0.1:{port}/v1/boxes", REQUEST))["outfits"]) >= 2


def test_every_command_and_option_is_in_the_manual():
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    for name, command in main.commands.items():
        assert f"boxrec {name}" in manual
        assert all(
            option in manual
            for parameter in command.params
            for option in parameter.opts
            if option.startswith("-")
        )
    assert run("--help").stdout.count("\n") > len(main.commands)
