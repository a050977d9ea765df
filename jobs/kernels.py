"""Compiles the server's kernels before there is a store, on a shop of one item a slot."""

import tempfile
from datetime import UTC, datetime

import numpy as np

from boxrec.serve.operations import warm_up
from boxrec.serve.shelf import Shelf
from boxrec.shared.item_table import VECTOR_SIZE, Record, write_items
from boxrec.shared.items import Item, Variant
from boxrec.shared.matches import tile_bytes
from boxrec.shared.release import Release, Report, StoredFile, Tile
from boxrec.shared.slots import SLOT_PAIRS, SLOTS, pair_name
from boxrec.shared.snapshot import LocalFiles, Snapshot
from boxrec.shared.storage import Folder


def compile_kernels() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        store = Folder.at(scratch)
        warm_up(Shelf(Snapshot(LocalFiles(store), _least_release(store))))


def _least_release(store: Folder) -> Release:
    variants = (Variant("M", 1, 1, "", ""),)
    items = [Item(id=slot, slot=slot, title="", image="", variants=variants, style=slot) for slot in SLOTS]
    records, vectors = [Record(0, "", "", "")] * len(items), np.zeros((len(items), VECTOR_SIZE), np.int8)
    store.write("match", content := tile_bytes(np.full((1, 1), 255, np.uint8)))
    tiles = [
        Tile(pair_name(pair), (0, 1), (0, 1), 1, (), StoredFile.of("match", content)) for pair in SLOT_PAIRS
    ]
    now = datetime.now(UTC)
    return Release(
        number=1,
        parent=None,
        snapshot="",
        built=now,
        exported=now,
        model="",
        thresholds={tile.pair: 1 for tile in tiles},
        strictness=0,
        own_rates={},
        currency=None,
        numbers={},
        strips=0,
        items=write_items(store, 1, items, records, vectors),
        tiles=tiles,
        unreadable={},
        rates={},
        report=Report("", 0, {}, 0, 0, {}, 0, {}, 0, []),
    )
