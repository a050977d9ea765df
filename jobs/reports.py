"""The commands' results, as text for people."""

from collections.abc import Mapping
from datetime import timedelta
from typing import TYPE_CHECKING

from boxrec.shared.release import Release, Report

if TYPE_CHECKING:
    from boxrec.batch.evaluation import Evaluation
    from boxrec.batch.model import Model
    from boxrec.batch.nightly.forecast import Forecast
    from boxrec.shared.status import Status


def model(trained: "Model") -> str:
    lines = [
        f"{'slot pair':<18}{'held out':>9}{'AUC':>7}{'threshold':>11}{'true kept':>11}{'all passing':>13}"
    ]
    for name, pair in trained.card.pairs.items():
        auc = "-" if pair.auc is None else f"{pair.auc:.3f}"
        kept = "-" if pair.true_kept is None else f"{pair.true_kept:.0%}"
        lines.append(
            f"{name:<18}{pair.held_out:>9}{auc:>7}{pair.threshold / 255:>11.3f}"
            f"{kept:>11}{pair.passing:>13.0%}"
        )
    return "\n".join([*lines, f"Wrote the {trained.card.scorer} model to {trained.folder}."])


def evaluation(found: "Evaluation") -> str:
    from boxrec.batch.evaluation.page import title

    lines = [f"{'':<30}{'value':>6}{'95% interval':>17}{'questions':>11}"]
    for name, one in found.figures.items():
        lines.append(
            f"{title(name):<30}{one.value:>6.3f}{one.low:>8.3f} to {one.high:.3f}{one.questions:>11,}"
        )
    rates = ", ".join(
        f"{pair} {found.passing[pair]:.0%}" for pair in list(found.passing) if f"auc_{pair}" in found.figures
    )
    lines += [f"Of all pairs, these pass: {rates}."] * bool(rates)
    lines.append(f"Snapshot {found.snapshot}; {len(found.problems):,} rows left out.")
    return "\n".join([*lines, *(f"  {problem}" for problem in found.problems[:10])])


def refresh(result: "Report | Forecast") -> str:
    if isinstance(result, Report):
        seconds = ", ".join(f"{stage} {spent:.1f} s" for stage, spent in result.seconds.items())
        return (
            f"Snapshot {result.snapshot}: {result.items:,} items, {result.problem_count:,} problems.\n"
            f"Encoded {result.encoded:,} photos and scored {result.scored_pairs:,} pairs ({seconds})."
        )
    basis = (
        f"this store's measured {' and '.join(result.measured)} rate" if result.measured else "two CPU cores"
    )
    return (
        f"{result.items:,} items: {result.photos_to_encode:,} photos to encode, "
        f"{result.pairs_to_score:,} pairs "
        f"to score and {result.pairs_to_copy:,} to copy.\nAbout {_size(result.bytes_to_write)} to write, "
        f"in about {timedelta(seconds=result.seconds)}, going by {basis}. Nothing was changed."
    )


def rollback(release: Release) -> str:
    return (
        f"Snapshot {release.snapshot} is live, as release {release.number}. It has {release.report.items:,} "
        f"items and model {release.model}, and was built {release.built:%Y-%m-%d %H:%M} UTC."
    )


def status(store: "Status") -> str:
    folders = ", ".join(f"{folder} {_size(size)}" for folder, size in store.store_bytes.items())
    rates = ", ".join(f"{pair} {rate:.0%}" for pair, rate in store.report.match_rates.items())
    first = store.snapshot.partition("-")[0]
    origin = "" if first == str(store.release) else f" (a rollback to {first})"
    lines = [
        f"Live: release {store.release}{origin}, built {store.built:%Y-%m-%d %H:%M} UTC, "
        f"{timedelta(seconds=store.age_seconds)} ago, with model {store.model}.",
        refresh(store.report),
        *(f"  row {problem['row']}: {problem['reason']}" for problem in store.report.problems[:10]),
        f"Slots: {_counts(store.slots)}.",
        f"Matching: {rates or 'nothing'}.",
        f"Size: {_size(store.snapshot_bytes)} to serve. The store holds {folders}.",
        f"Releases kept: {', '.join(map(str, store.releases))}.",
    ]
    if store.failure:
        lines.append(
            f"A later refresh failed at {store.failure.at:%Y-%m-%d %H:%M} UTC: {store.failure.message}"
        )
    return "\n".join(lines)


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def _size(count: int) -> str:
    if count < 1e6:
        return f"{count / 1e3:.0f} kB"
    return f"{count / 1e9:,.2f} GB" if count >= 1e9 else f"{count / 1e6:.1f} MB"
