"""Each user's best bundles, as CSV."""

import io
import logging
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from boxrec.batch.bundles.choices import BUNDLE, USER, counts, numbers
from boxrec.batch.bundles.model import BundleModel
from boxrec.batch.bundles.protocols import blocks
from boxrec.shared.spreadsheets import as_text

log = logging.getLogger(__name__)


def listed(model: BundleModel, top: int, ids: Sequence[str] = ()) -> Iterator[bytes]:
    """A block of users at a time: those named, or else all."""
    choices = model.choices
    ids = list(dict.fromkeys(ids or choices.users))
    users = numbers(pl.Series(ids), choices.users)
    for place in np.flatnonzero(users == len(choices.users)):
        log.warning('The ranker does not know the user "%s", who gets the most chosen bundles.', ids[place])
    user_cells, bundle_cells = (pl.Series(list(map(as_text, some))) for some in (ids, choices.bundles))
    yield f"{USER},rank,{BUNDLE}\n".encode()
    for block in blocks(np.arange(len(ids)), len(choices.bundles)):
        rows, ranks, bundles = best(model.scores(users[block]), choices.chosen[users[block]], top)
        text = io.BytesIO()
        table = pl.DataFrame({USER: user_cells[block[rows]], "rank": ranks, BUNDLE: bundle_cells[bundles]})
        table.write_csv(text, include_header=False)
        yield text.getvalue()


def best(scores: np.ndarray, chosen: csr_array, top: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, rank and bundle of each row's best that it has not chosen. Of equals, the first wins."""
    # A score above its bundle's number makes one integer, and those sort many times faster than by argsort.
    bits = (0 - scores).view(np.int32)
    keys = (bits ^ (bits >> 31 & 0x7FFFFFFF)).astype(np.int64) << 32 | np.arange(scores.shape[1])
    keys[chosen.nonzero()] = np.iinfo(np.int64).max
    top = min(top, scores.shape[1])
    keys = np.sort(np.partition(keys, top - 1)[:, :top])
    wanted = np.arange(top) < scores.shape[1] - counts(chosen)[:, None]
    rows, places = wanted.nonzero()
    return rows, places + 1, keys[wanted].astype(np.uint32)
