"""Pairs a second: the paper's form, the hoisted torch.compile baseline, boxrec, and the device's limit.

    python -m benchmarks.scoring export STORE SAMPLE    where the store is; the sample is under 64 MiB
    python -m benchmarks.scoring run SAMPLE [ITEMS]     anywhere that has torch and NumPy

The sample holds the live model's top-bottom weights and some real items, which `run` repeats with changes.
"""

import copy
import sys
from pathlib import Path

import torch

from benchmarks.timing import seconds
from boxrec.batch.device import Device, linear
from boxrec.batch.scorers import SCORERS, Shape
from boxrec.batch.scorers.base import Features
from boxrec.batch.scorers.checking import checked_scores

PAIR = "top-bottom"


def export(location: str, sample: str) -> None:
    from boxrec.batch.model import SCORER, stored_model
    from boxrec.shared.features import FeatureTable
    from boxrec.shared.snapshot import Snapshot
    from boxrec.shared.storage import Folder

    store = Folder.at(location)
    snapshot = Snapshot.live(store)
    model = stored_model(store, snapshot.release.model)
    card, photos = model.card, snapshot.items.text("photo")
    assert next(iter(card.pairs)) == PAIR
    table, sides = FeatureTable(store, card.encoder.hash), []
    for slot in PAIR.split("-"):
        rows = [row for row, its in enumerate(snapshot.slots) if its == slot]
        count = 55 if "regions" in card.sizes else 1000
        rows = rows[:: max(1, len(rows) // count)][:count]
        arrays = {name: table.read([photos[row] for row in rows], name) for name in card.sizes}
        texts = [snapshot.items.item(row).text for row in rows]
        sides.append(Features.of_items(arrays, texts, [slot] * len(rows), card.vocabulary).tensors)
    weights = {
        name: values[:1] if name.endswith(("calibration", "diagonals", "trust")) else values
        for name, values in card.load_scorer(model.read(SCORER)).state_dict().items()
        if not name.startswith("decoders.") or name.startswith("decoders.0.")
    }
    shape = {"words": len(card.vocabulary), "sizes": card.sizes, "widths": card.widths}
    effort = card.pairs[PAIR].effort
    torch.save(
        {"scorer": card.scorer, "shape": shape, "weights": weights, "sides": sides, "effort": effort}, sample
    )


def repeated(real: Features, count: int, device: Device) -> Features:
    """Each repeat has its channels scaled by a little noise."""
    items = real.apply(device.upload).rows(torch.arange(count) % len(real))
    for values in items.tensors.values():
        if values.is_floating_point():
            noise = torch.randn(count, *[1] * (values.ndim - 2), values.shape[-1], device=device.place)
            values.mul_((1 + 0.05 * noise).half())
    return items


def product_rate(device: Device, dtype: torch.dtype, shapes: list[tuple[int, int, int]]) -> float:
    """The best FLOP/s of plain matrix products, on all threads together or on one each."""
    rates = []
    for rows, inner, columns in shapes:
        left, right = (torch.randn(count, inner, device=device.place).to(dtype) for count in (rows, columns))

        def products(_: object = None, left: torch.Tensor = left, right: torch.Tensor = right) -> None:
            for _ in range(20):
                product = linear(left, right)
            float(product[0, 0])  # waits for a GPU

        work = 20 * 2 * rows * inner * columns
        rates.append(work / seconds(products, 3))
        rates.append(device.cores * work / seconds(lambda: device.each(products, range(device.cores)), 3))
    return max(rates)


def hoisted_tile(decoder, first, second):
    """Every first item with every second, from each one's P, q, G and text vector."""

    def side(own, partners):
        keys, _, projected, text = own
        weights = (
            (torch.tanh(keys[:, None] + partners[1][None, :, None]) * decoder.v_d).sum(dim=3).softmax(dim=2)
        )
        return torch.relu(weights @ projected) + text[:, None]

    return decoder.match(side(first, second), side(second, first).transpose(0, 1)).sigmoid()


def attention_rivals(scorer, rows: Features, columns: Features, device: Device) -> dict[str, float]:
    """Timed on a sample at boxrec's precision. The baseline's per-item work is not counted against it."""
    decoder = copy.deepcopy(scorer.decoder(0)).to(device.dtype)

    def hoisted(items: Features) -> tuple[torch.Tensor, ...]:
        regions = scorer.standard["regions"](items["regions"]).to(device.dtype)
        return (
            regions @ decoder.w_d.T,
            regions.mean(dim=1) @ decoder.u_d.T,
            regions @ decoder.w_p.T,
            decoder.text(items["words"]),
        )

    def papers() -> None:
        with torch.autocast(device.place.type, device.dtype, enabled=device.dtype != torch.float32):
            scorer.probabilities(0, rows.rows(slice(batch)), columns.rows(slice(batch))).cpu()

    batch = min(len(rows), 512 if device.is_gpu else 16)
    compiled, baseline = torch.compile(hoisted_tile, dynamic=False), 0.0
    for side in (128, 256) if device.is_gpu else (32, 64):
        first, second = (hoisted(items.rows(slice(side))) for items in (rows, columns))
        spent = seconds(lambda first=first, second=second: compiled(decoder, first, second).cpu(), 4)
        baseline = max(baseline, len(first[0]) * len(second[0]) / spent)
    return {"the paper's form": batch / seconds(papers, 4), "hoisted torch.compile": baseline}


@torch.inference_mode()
def run(sample: str, items: str = "") -> None:
    torch.manual_seed(0)
    device, saved = Device.best(), torch.load(Path(sample), weights_only=True)
    scorer = SCORERS[saved["scorer"]].build(Shape((PAIR,), **saved["shape"])).eval()
    scorer.load_state_dict(saved["weights"])
    scorer.to(device.place)
    attention = saved["scorer"] == "attention"
    count = int(items or (10_000 if device.is_gpu or not attention else 1000))
    rows, columns = (repeated(Features(side), count, device) for side in saved["sides"])
    side = scorer.block_side(device)
    scores = torch.empty(count, count, dtype=torch.uint8)

    def prepared(whole: Features) -> list[Features]:
        return [
            scorer.prepare(whole.rows(slice(start, start + side)), device) for start in range(0, count, side)
        ]

    def fill(blocks: list[list[Features]]) -> None:
        for down, some_rows in enumerate(blocks[0]):
            for across, some_columns in enumerate(blocks[1]):
                tiles[down, across] = checked_scores(
                    scorer, 0, some_rows, some_columns, device, saved["effort"], 64
                )[0]

    tiles: dict[tuple[int, int], torch.Tensor] = {}
    blocks = [prepared(rows), prepared(columns)]
    scorer.scores(0, blocks[0][0].rows(slice(64)), blocks[1][0].rows(slice(64)), device, saved["effort"])
    rates = {"boxrec": count**2 / seconds(lambda: fill([prepared(rows), prepared(columns)]), 2)}
    first_width, last_width = scorer.shape.widths
    if attention:
        kernel = scorer.kernel(0, device, saved["effort"])
        fits = [kernel.interpolation(some[0]) for some in blocks]
        print(
            f"mean rank {sum(fit.mean_rank for fit in fits) / 2:.2f}, highest "
            f"{max(len(fit.nodes) for fit in fits)}"
        )
        regions = rows["regions"].shape[1]
        flop = sum(2 * (regions * fit.basis.shape[1] + (regions + last_width) * first_width) for fit in fits)
        rates |= attention_rivals(scorer, rows, columns, device)
        rates["limit of the matrix products"] = (
            product_rate(device, device.dtype, [(2048, 2048, 2048)]) / flop
        )
    else:
        rates["boxrec, from embeddings"] = count**2 / seconds(lambda: fill(blocks), 3)
        inner = blocks[0][0]["embedding"].shape[1]
        shapes = [(side, inner, 2 * side) for side in (256, 512, 2048)]
        rates["bare matrix product"] = product_rate(device, torch.float32, shapes) / (2 * inner)

    for (down, across), tile in tiles.items():
        scores[down * side : (down + 1) * side, across * side : (across + 1) * side] = tile
    first, second = torch.randint(count, (2, 2000))
    plain = [
        scorer.probabilities(0, rows.rows(some), columns.rows(others)).cpu()
        for some, others in zip(first.split(8), second.split(8), strict=True)
    ]
    error = (scores[first, second] - 255 * torch.cat(plain)).abs().max()
    print(
        f"{saved['scorer']}, {count:,} items a side, on {device}; largest error of 2,000 pairs "
        f"{error:.2f}/255"
    )
    for name, rate in rates.items():
        print(f"{name:<30}{rate:>16,.0f} pairs/s   boxrec is {rates['boxrec'] / rate:.2f}x")


if __name__ == "__main__":
    {"export": export, "run": run}[sys.argv[1]](*sys.argv[2:])
