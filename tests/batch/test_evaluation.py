import csv
import json
from itertools import combinations, product

import numpy as np
import pytest
from click.testing import CliRunner

from boxrec import BoxrecError
from boxrec.batch.evaluation import evaluate, read_questions, report_page
from boxrec.jobs.cli import main
from boxrec.shared.storage import Folder

SLOTS = ("top", "bottom", "shoes")


def write(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return str(path)


def in_order(true, false):
    return np.mean([(a > b) + (a == b) / 2 for a, b in product(true, false)])


@pytest.fixture(scope="module")
def snapshot(published):
    return published.snapshot()


@pytest.fixture(scope="module")
def outfits():
    """With labels drawn at random."""
    generator = np.random.default_rng(0)
    return [
        (tuple(f"{slot}-{generator.integers(1, 25):03}" for slot in SLOTS), generator.random() < 0.4)
        for _ in range(120)
    ]


def test_the_figures_are_what_counting_gives(snapshot, outfits, tmp_path):
    pairs = [(two, good) for ids, good in outfits for two in combinations(ids, 2)]
    blanks = [(*outfits[n][0][:2], *(f"shoes-{n % 20 + k:03}" for k in (1, 2, 3, 4, 2))) for n in range(60)]
    files = [
        write(tmp_path / "p.csv", "item_a,item_b,label", [(b, a, int(good)) for (a, b), good in pairs]),
        write(tmp_path / "o.csv", "top,bottom,shoes,label", [(*ids, int(good)) for ids, good in outfits]),
        write(tmp_path / "b.csv", "given_1,given_2,choice_1,choice_2,choice_3,choice_4,answer", blanks),
    ]
    figures = evaluate(snapshot, read_questions(files, snapshot)).figures

    def level(a, b):
        return round(255 * snapshot.score(a, b)[0])

    def ranked(judged, rule):
        return in_order(*([rule(ids) for ids, good in judged if good == label] for label in (True, False)))

    def all_match(ids):
        return all(snapshot.score(*two)[1] for two in combinations(ids, 2))

    totals = np.array(
        [[level(a, choice) + level(b, choice) for choice in rest[:4]] for a, b, *rest in blanks]
    )
    best = totals == totals.max(axis=1, keepdims=True)
    expected = {
        "pair_auc": np.mean([ranked(pairs[start::3], lambda two: level(*two)) for start in range(3)]),
        "true_kept": np.mean([all_match(two) for two, good in pairs if good]),
        "brier": np.mean([(level(*two) / 255 - good) ** 2 for two, good in pairs]),
        "c1_auc": ranked(outfits, lambda ids: sum(level(*two) for two in combinations(ids, 2))),
        "c2_auc": ranked(outfits, all_match),
        "accuracy": np.mean([all_match(ids) == good for ids, good in outfits]),
        "fill_in_the_blank": np.mean(best[:, 1] / best.sum(axis=1)),
    }
    assert {name: figures[name].value for name in expected} == pytest.approx(expected, abs=1e-4)
    assert figures["pair_auc"].low < 0.5 < figures["pair_auc"].high < 0.7


def test_looks_become_questions_whose_false_answers_are_in_no_look(published, snapshot):
    questions = read_questions([str(published.folder / "looks.csv")], snapshot)
    true, false = ({ids for ids, good in questions.pairs if good == label} for label in (True, False))
    assert len(false) > len(true) > 100
    assert true.isdisjoint(false)
    figures = evaluate(snapshot, questions).figures
    assert figures["pair_auc"].low > 0.6
    assert figures["fill_in_the_blank"].low > 0.3


def test_the_command_reports_bad_rows_and_keeps_them_text_in_its_page(published, outfits, tmp_path):
    rows = [*((*ids, int(good)) for ids, good in outfits), ("<script>", "bottom-001", "shoes-001", 1)]
    arguments = [
        "evaluate",
        "--store",
        published.store,
        write(tmp_path / "o.csv", "top,bottom,shoes,label", rows),
    ]
    found = json.loads(CliRunner().invoke(main, [*map(str, arguments), "--json"]).stdout)
    assert found["problems"] == [f'{tmp_path}/o.csv, row 122: item "<script>" is not in the live snapshot']
    table = CliRunner().invoke(main, [*map(str, arguments), "--html", str(tmp_path / "r.html")]).stdout
    assert f"{found['figures']['accuracy']['value']:.3f}" in table
    page = (tmp_path / "r.html").read_text()
    assert "<script>" not in page
    assert page.count("data:image/jpeg") == 4 * 8 * 3


def test_labels_of_one_class_give_no_auc(published, snapshot, tmp_path):
    file = write(tmp_path / "p.csv", "item_a,item_b,label", [("top-001", "shoes-001", 1)])
    questions = read_questions([file], snapshot)
    found = evaluate(snapshot, questions)
    assert set(found.figures) == {"true_kept", "brier", "calibration_error"}
    assert "Best" in report_page(found, questions, snapshot, Folder.at(published.store))
    with pytest.raises(BoxrecError, match="are never scored"):
        read_questions(
            [write(tmp_path / "p.csv", "item_a,item_b,label", [("top-001", "top-002", 1)])], snapshot
        )
