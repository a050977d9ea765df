"""Draws a garment's product photo."""

from collections.abc import Iterator

from PIL import Image, ImageChops, ImageColor, ImageDraw

from boxrec.jobs.demo.garments import COLOURS, Garment
from boxrec.jobs.demo.lighting import photograph
from boxrec.jobs.demo.outlines import OUTLINES

Point = tuple[float, float]
Rgb = tuple[int, ...]

SIZE = (300, 400)
_SUPERSAMPLING = 3
_SHEET = (SIZE[0] * _SUPERSAMPLING, SIZE[1] * _SUPERSAMPLING)
_UNIT = _SHEET[0] // 120  # pixels to one unit of an outline
_SHOE_SCALE = 0.9  # so that they have as much room around them as the rest
_KNITS = ("T-shirt", "Polo shirt", "Jumper")  # their stripes run across
_BLACK, _IVORY, _LEATHER, _BRASS = (0, 0, 0), (250, 248, 242), (66, 48, 39), (214, 196, 156)


def draw_garment(garment: Garment) -> Image.Image:
    cutout, seams = (sheet.reduce(_SUPERSAMPLING) for sheet in _paint(garment))
    _, top, _, bottom = cutout.getbbox() or (0, 0, *SIZE)
    cutout, seams = (ImageChops.offset(one, 0, (SIZE[1] - top - bottom) // 2) for one in (cutout, seams))
    return photograph(cutout, seams, 0 if garment.slot in ("shoes", "bag") else 1, garment.id.encode())


def _paint(garment: Garment) -> tuple[Image.Image, Image.Image]:
    """The garment in flat colours, and a mask of its seams."""
    colour = ImageColor.getrgb(COLOURS[garment.colour].rgb)
    seam, trim, lining = (_mix(colour, _BLACK, share) for share in (0.24, 0.04, 0.3))
    contrast = _IVORY if sum(colour) < 540 else _mix(colour, _BLACK, 0.55)
    fills = {"cloth": colour, "trim": trim, "lining": lining, "leather": _LEATHER, "rubber": _IVORY}
    lines = {"seam": (seam, 3), "lace": (contrast, 8), "strap": (_LEATHER, 12)}
    fabric = None if garment.pattern == "plain" else _weave(colour, contrast, garment)
    sheet, seams = Image.new("RGBA", _SHEET), Image.new("L", _SHEET)
    pen, needle = ImageDraw.Draw(sheet), ImageDraw.Draw(seams)
    for paint, points in _strokes(garment):
        if paint == "button":
            for centre in points:
                pen.circle(centre, _UNIT, _BRASS, seam)
        elif paint in lines:
            pen.line(points, *lines[paint], joint="curve")
            needle.line(points, 255, 4)
        else:
            pen.polygon(points, fills[paint])
            if paint == "cloth" and fabric:
                mask = Image.new("1", _SHEET)
                ImageDraw.Draw(mask).polygon(points, 1)
                sheet.paste(fabric, mask=mask)
            pen.line([*points, points[0]], _mix(fills[paint], _BLACK, 0.22), 2)
            needle.polygon(points, 0)
            needle.line([*points, points[0]], 255, 7)
    return sheet, seams


def _strokes(garment: Garment) -> Iterator[tuple[str, list[Point]]]:
    """Each stroke of the garment's outline in pixels, mirrored where only half is given."""
    wide, tall = (share * (_SHOE_SCALE if garment.slot == "shoes" else 1) for share in garment.cut)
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


def _weave(colour: Rgb, yarn: Rgb, garment: Garment) -> Image.Image:
    fabric = Image.new("RGB", _SHEET, colour)
    pen = ImageDraw.Draw(fabric, "RGBA")
    pitch = {"checked": 8, "dotted": 5, "striped": 4}[garment.pattern] * _UNIT
    for row, at in enumerate(range(0, _SHEET[1], pitch)):
        across, down = (0, at, _SHEET[0], at), (at, 0, at, _SHEET[1])
        if garment.pattern == "dotted":
            for x in range(row % 2 * pitch // 2, _SHEET[0], pitch):
                pen.circle((x, at), 0.7 * _UNIT, yarn)
        elif garment.pattern == "striped":
            pen.line(across if garment.line.category in _KNITS else down, (*yarn, 220), _UNIT + 1)
        else:
            for line in (across, down):
                pen.line(line, (*_BLACK, 40), 4 * _UNIT)
                pen.line(line, (*yarn, 120), 4)
    return fabric.convert("RGBA")


def _mix(colour: Rgb, other: Rgb, share: float) -> Rgb:
    return tuple(round(a + (b - a) * share) for a, b in zip(colour, other, strict=True))
