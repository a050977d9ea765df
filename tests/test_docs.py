"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import click
import httpx2
import pytest
from click.testing import CliRunner

from boxrec.batch import training
from boxrec.jobs.cli import main
from tests.shop import BOXREC, ROOT, Shop, serving, skip_ray

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
KEYS = {"BOXREC_ADMIN_KEY": "a key", "BOXREC_SHOPPER_KEY": "a secret of the shop's backend"}
# These install or start other programs, or never end. Other tests run them, and here they are only parsed.
ELSEWHERE = ("make ", "pip ", "docker ", "export ", "ray ", "boxrec serve ", "boxrec attention ")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def statements(page):
    for block in blocks(page, "sh"):
        for statement in re.split(r"\n(?=\S)", block.replace("\\\n", "")):
            if not statement.startswith("#"):
                yield statement


@pytest.fixture(scope="module")
def server(published, encoder, tmp_path_factory):
    """Its address. The working folder has the sample shop, under each name that the manual uses."""
    shop = Shop(shutil.copytree(published.folder, tmp_path_factory.mktemp("manual") / "work"))
    for name, same in {
        "shop": "store",
        ".demo": ".",
        "export.csv": "catalogue.csv",
        "other-looks.csv": "looks.csv",
    }.items():
        (shop.folder / name).symlink_to(same)
    (shop.folder / "products_export.csv").write_text(shop.catalogue.read_text().replace("EUR", ""))
    (shop.folder / "orders.csv").write_text("order_id,item_id,shopper\n1,top-001,customer-17\n")
    (history := shop.folder / "history").mkdir()
    (history / "bundle-items.csv").write_text("bundle_id,item_id\nx,1\ny,2\n")
    (history / "user-items.csv").write_text("user_id,item_id\nann,1\n")
    for name, bundle in (("train", "x"), ("test", "y")):
        (history / f"{name}.csv").write_text(f"user_id,bundle_id\nann,{bundle}\n")

    def train_briefly(*given, train=training.train):
        return train(*given[:-1], replace(given[-1], encoder=str(encoder), epochs=1))

    with pytest.MonkeyPatch.context() as patch:
        skip_ray(patch)
        patch.setattr(training, "train", train_briefly)
        patch.chdir(shop.folder)
        for name, key in (KEYS | {"PYTHONPATH": str(ROOT)}).items():
            patch.setenv(name, key)
        with serving(shop.store) as url:
            judgement = {"annotator": "ann", "items": ["top-001", "bottom-001", "shoes-001"], "rating": 4}
            httpx2.put(f"{url}/v1/judgements/1", json=judgement, headers={"Authorization": "Bearer a key"})
            yield url


def run_here(statement):
    """In this process, which has imported torch already."""
    command, _, file = statement.partition(" > ")
    done = CliRunner().invoke(main, shlex.split(command, comments=True)[1:], catch_exceptions=False)
    assert done.exit_code == 0, (statement, done.output)
    if file:
        Path(file.strip()).write_text(done.stdout)


def parse(statement):
    if found := re.search(r"(?:^|-- +)(?:boxrec|python -m boxrec.jobs) (.*)", statement):
        command, words = main, shlex.split(found[1], comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_parser(click.Context(command)).parse_args(words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_examples_run(page, server):
    script = f"""set -euo pipefail
        boxrec() {{ {shlex.join(BOXREC)} "$@"; }}
        curl() {{ command curl --silent --fail-with-body --noproxy '*' "$@"; }}
    """
    for statement in statements(page):
        if statement.startswith(ELSEWHERE):
            parse(statement)
        elif statement.startswith("boxrec "):
            run_here(statement)
        elif "=$(" in statement:  # for the statement after it
            script += f"{statement}\n"
        else:
            subprocess.run(
                ["bash", "-c", script + statement.replace("http://127.0.0.1:8000", server)], check=True
            )
    exec("".join(blocks(page, "python")), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in {re.sub(r"[^\w -]", "", name.lower()).replace(" ", "-") for name in headings}, (
            file,
            anchor,
        )
