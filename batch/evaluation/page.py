"""An evaluation as one HTML file, with its pictures inside it."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from html import escape

from boxrec.batch.evaluation.figures import Evaluation, judged
from boxrec.batch.evaluation.questions import Questions
from boxrec.shared.errors import MissingError
from boxrec.shared.snapshot import Snapshot
from boxrec.shared.storage import Folder

SHOWN = 8  # in each gallery

_TITLES = {
    "pair_auc": "Pair AUC, mean",
    "true_kept": "True pairs kept",
    "false_passing": "False pairs passing",
    "brier": "Brier score",
    "c1_auc": "Outfit AUC, C1 (mean)",
    "c2_auc": "Outfit AUC, C2 (all match)",
    "weakest_pair_auc": "Outfit AUC, weakest pair",
    "accuracy": "Outfit accuracy",
    "calibration_error": "Calibration error",
    "fill_in_the_blank": "Fill in the blank",
}
# Whether a gallery's outfits were judged good, and whether it starts from the highest score.
_GALLERIES = {
    "Best: judged good, scored highest": (True, True),
    "Worst: judged bad, scored lowest": (False, False),
    "Missed: judged good, scored lowest": (True, False),
    "Let through: judged bad, scored highest": (False, True),
}
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-weight: 500; margin-top: 2.5rem } table { border-collapse: collapse }
th, td { padding: .2rem .8rem; border-bottom: 1px solid #ddd; text-align: right }
tr > :first-child { text-align: left }
section { display: flex; flex-wrap: wrap; gap: 1.2rem } figure { margin: 0 } figcaption { color: #666 }
img { width: 5rem; height: 7rem; object-fit: contain }
"""


def title(figure: str) -> str:
    return _TITLES.get(figure) or f"Pair AUC, {figure.removeprefix('auc_')}"


def report_page(evaluation: Evaluation, questions: Questions, snapshot: Snapshot, store: Folder) -> str:
    figures = (
        (title(name), f"{one.value:.3f}", f"{one.low:.3f} to {one.high:.3f}", f"{one.questions:,}")
        for name, one in evaluation.figures.items()
    )
    bands = ((f"{band.score:.3f}", f"{band.true:.3f}", f"{band.pairs:,}") for band in evaluation.calibration)
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"<title>boxrec evaluation</title><style>{_STYLE}</style>",
        f"<h1>Snapshot {escape(evaluation.snapshot)}</h1>",
        _table("Figures", ("", "Value", "95% interval", "Questions"), figures),
        _table("Calibration", ("Mean score", "Share judged good", "Pairs"), bands),
        *_galleries(questions, snapshot, store),
        _table("Rows left out", ("Cause",), ((problem,) for problem in evaluation.problems)),
    ]
    return "\n".join(parts)


def _table(heading: str, header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    body = "".join("<tr>" + "".join(f"<td>{escape(cell)}" for cell in row) for row in rows)
    return body and f"<h2>{heading}</h2><table><tr>{''.join(f'<th>{cell}' for cell in header)}{body}</table>"


def _galleries(questions: Questions, snapshot: Snapshot, store: Folder) -> Iterator[str]:
    """Of outfits, or else of pairs."""
    if not (labelled := list(dict.fromkeys(questions.outfits or questions.pairs))):
        return
    photos, titles = snapshot.items.text("photo"), snapshot.items.text("title")

    @cache
    def picture(id: str) -> str:
        row = snapshot.row_of[id]
        words, jpeg = escape(f"{id}: {titles[row]}"), b""
        with suppress(MissingError):  # its words stand in
            jpeg = store.read(f"thumbnails/{photos[row]}")
        return f'<img src="data:image/jpeg;base64,{b64encode(jpeg).decode()}" alt="{words}" title="{words}">'

    asked, scores, _, good = judged(snapshot, labelled)
    weakest = scores.min(axis=1)
    for heading, (label, from_highest) in _GALLERIES.items():
        order = (-weakest if from_highest else weakest).argsort(kind="stable")
        shown = "".join(
            f"<figure>{''.join(map(picture, asked[one]))}<figcaption>{weakest[one]:.2f}</figcaption></figure>"
            for one in order[good[order] == label][:SHOWN]
        )
        yield shown and f"<h2>{heading}</h2><section>{shown}</section>"
