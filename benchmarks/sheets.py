"""Draws boxes as a contact sheet: python -m benchmarks.sheets STORE REQUESTS.jsonl OUT.png"""

import io
import json
import sys
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

import boxrec
from boxrec.shared.storage import Folder

WIDTH, HEIGHT, CAPTION = 84, 112, 16


def main(store: str, requests: str, out: str) -> None:
    """A row for each box: the liked items, a gap, then the box."""
    recommender, lines = boxrec.Recommender(store), Path(requests).read_text().splitlines()
    shelf = recommender.shelf
    sheet = Image.new("RGB", (20 * WIDTH, len(lines) * (HEIGHT + CAPTION)), "white")
    for row, request in enumerate(map(json.loads, lines)):
        box, top = recommender.box(**request), row * (HEIGHT + CAPTION)
        asked = {name: value for name, value in request.items() if name != "liked"}
        notes = " ".join(note.message for note in box.notes)
        ImageDraw.Draw(sheet).text(
            (2, top + 2), f"{asked}: {len(box.outfits)} outfits for {box.total}. {notes}", "black"
        )
        liked = [shelf.view(shelf.row_of[id]) for id in request.get("liked", [])]
        for column, item in enumerate([*liked, None, *box.items]):
            if item:
                photo = Image.open(io.BytesIO(Folder.at(store).read(item.thumbnail.lstrip("/"))))
                sheet.paste(ImageOps.contain(photo, (WIDTH, HEIGHT)), (column * WIDTH, top + CAPTION))
    sheet.save(out)


if __name__ == "__main__":
    main(*sys.argv[1:])
