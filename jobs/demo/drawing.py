"""Draws a garment's product photo."""

from collections.abc import Iterator

from PIL import Image, ImageChops, ImageColor, ImageDraw, ImageFilter

from boxrec.jobs.demo.garments import COLOURS, Garment
from boxrec.jobs.demo.outlines import OUTLINES

Point = tuple[float, float]
Rgb = tuple[int, ...]

SIZE = (240, 320)
_SUPERSAMPLING = 3
_SHEET = (SIZE[0] * _SUPERSAMPLING, SIZE[1] * _SUPERSAMPLING)
_UNIT = _SHEET[0] // 120  # pixels to one unit of an outline
_BACKDROP, _SHADOW = (243, 241, 237), (208, 204, 197)
_BLACK, _IVORY, _LEATHER, _BRASS = (0, 0, 0), (250, 248, 242), (66, 48, 39), (214, 196, 156)
_LIGHT = Image.linear_gradient("L").resize(SIZE).point(lambda level: 255 - level // 9).convert("RGB")


def draw_garment(garment: Garment) -> Image.Image:
    cutout = _paint(garment).reduce(_SUPERSAMPLING)
    _, top, _, bottom = cutout.getbbox() or (0, 0, *SIZE)
    cutout = ImageChops.offset(cutout, 0, (SIZE[1] - top - bottom) // 2)
    silhouette = cutout.getchannel("A")
    photo = Image.new("RGB", SIZE, _BACKDROP)
    photo.paste(_SHADOW, (2, 4), silhouette.filter(ImageFilter.GaussianBlur(4)))
    photo.paste(ImageChops.multiply(cutout.convert("RGB"), _LIGHT), mask=silhouette)
    return photo


def _paint(garment: Garment) -> Image.Image:
    colour = ImageColor.getrgb(COLOURS[garment.colour].rgb)
    edge, trim, lining = (_mix(colour, _BLACK, share) for share in (0.38, 0.12, 0.3))
    contrast = _IVORY if sum(colour) < 540 else _mix(colour, _BLACK, 0.55)
    fills = {"cloth": colour, "trim": trim, "lining": lining, "leather": _LEATHER, "rubber": _IVORY}
    seam = _mix(colour, _IVORY, 0.25) if sum(colour) < 240 else edge
    lines = {"seam": (seam, 3), "lace": (contrast, 9), "strap": (_LEATHER, 12)}
    fabric = None if garment.pattern == "plain" else _weave(colour, contrast, garment.pattern)
    sheet = Image.new("RGBA", _SHEET)
    pen = ImageDraw.Draw(sheet)
    for paint, points in _strokes(garment):
        if paint == "button":
            for centre in points:
                pen.circle(centre, 1.4 * _UNIT, _BRASS, edge, 2)
        elif paint in lines:
            pen.line(points, *lines[paint], joint="curve")
        else:
            pen.polygon(points, fills[paint])
            if paint == "cloth" and fabric:
                mask = Image.new("1", _SHEET)
                ImageDraw.Draw(mask).polygon(points, 1)
                sheet.paste(fabric, mask=mask)
            pen.line([*points, points[0]], edge if paint in ("leather", "rubber") else seam, 3)
    return sheet


def _strokes(garment: Garment) -> Iterator[tuple[str, list[Point]]]:
    """Each stroke of the garment's outline in pixels, mirrored where only half is given."""
    wide, tall = garment.cut
    centre = _SHEET[0] / 2
    for stroke in filter(str.strip, OUTLINES[garment.line.category].split(";")):
        paint, *words = stroke.split()
        points = [(centre + x * wide * _UNIT, (80 + (y - 80) * tall) * _UNIT) for x, y in _trace(words)]
        mirrored = [(2 * centre - x, y) for x, y in reversed(points)]
        if garment.slot == "shoes":
            yield paint, points
        elif points[-1][0] == centre:
            yield paint, points + mirrored
        else:
            yield from ((paint, points), (paint, mirrored))


def _trace(words: list[str]) -> list[Point]:
    corners = [complex(*map(float, word.lstrip("~").split(","))) for word in words]
    path: list[complex] = []
    for position, word in enumerate(words):
        if word.startswith("~"):
            start, control, end = corners[position - 1 : position + 2]
            steps = (step / 10 for step in range(1, 10))
            path += [(1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end for t in steps]
        else:
            path.append(corners[position])
    return [(point.real, point.imag) for point in path]


def _weave(colour: Rgb, yarn: Rgb, pattern: str) -> Image.Image:
    fabric = Image.new("RGB", _SHEET, colour)
    pen = ImageDraw.Draw(fabric, "RGBA")
    pitch = (9 if pattern == "checked" else 7) * _UNIT
    for row, y in enumerate(range(0, _SHEET[1], pitch)):
        if pattern == "dotted":
            for x in range(row % 2 * pitch // 2, _SHEET[0], pitch):
                pen.circle((x, y), 1.1 * _UNIT, yarn)
        elif pattern == "striped":
            pen.line((0, y, _SHEET[0], y), (*yarn, 220), 2 * _UNIT)
        else:
            pen.line((0, y, _SHEET[0], y), (*yarn, 70), 4 * _UNIT)
            pen.line((y, 0, y, _SHEET[1]), (*yarn, 70), 4 * _UNIT)
    return fabric.convert("RGBA")


def _mix(colour: Rgb, other: Rgb, share: float) -> Rgb:
    return tuple(round(a + (b - a) * share) for a, b in zip(colour, other, strict=True))
