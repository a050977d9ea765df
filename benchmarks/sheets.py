"""Draws answers as a contact sheet: python -m benchmarks.sheets STORE REQUESTS.jsonl OUT.png"""

import io
import json
import sys
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageOps

import boxrec
from boxrec.shared.storage import Folder

WIDTH, HEIGHT, CAPTION, COLUMNS = 78, 104, 14, 24


def row_of(recommender: boxrec.Recommender, request: dict[str, Any]) -> tuple[str, list[str | None]]:
    """A caption, and ids with gaps: the named items and then the box, or an item's looks."""
    caption = str({name: value for name, value in request.items() if name not in ("liked", "owned")})
    if "item" in request:
        looks = recommender.look(**request).outfits
        return caption, [request["item"], *(id for look in looks for id in (None, *look.items, *look.layers))]
    box, named = recommender.box(**request), [*request.get("liked", []), *request.get("owned", [])]
    notes = " ".join(note.message for note in box.notes)
    return f"{caption}: {len(box.outfits)} outfits for {box.total}. {notes}", [
        *named,
        None,
        *(item.id for item in box.items),
    ]


def main(store: str, requests: str, out: str) -> None:
    recommender, lines = boxrec.Recommender(store), Path(requests).read_text().splitlines()
    shelf = recommender.shelf
    sheet = Image.new("RGB", (COLUMNS * WIDTH, len(lines) * (HEIGHT + CAPTION)), "white")
    draw = ImageDraw.Draw(sheet)
    for row, line in enumerate(lines):
        (caption, ids), top = row_of(recommender, json.loads(line)), row * (HEIGHT + CAPTION)
        draw.text((2, top + 2), caption, "black")
        for column, id in enumerate(ids):
            if id:
                item, corner = shelf.view(shelf.row_of[id]), (column * WIDTH, top + CAPTION)
                photo = Image.open(io.BytesIO(Folder.at(store).read(item.thumbnail.lstrip("/"))))
                sheet.paste(ImageOps.contain(photo, (WIDTH, HEIGHT)), corner)
                draw.text(corner, str(item.price), "red")
    sheet.save(out)


if __name__ == "__main__":
    main(*sys.argv[1:])
