"""From a photo's bytes to upright RGB pixels."""

import io
from contextlib import suppress

import torch
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from torch import Tensor
from torchvision.io import ImageReadMode, decode_jpeg
from torchvision.transforms.v2.functional import pil_to_tensor

MAX_PIXELS = 64_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "TIFF", "BMP")


class UnreadablePhotoError(Exception):
    pass


def decode(content: bytes, least: int, on: torch.device | None = None) -> Tensor:
    """uint8 (3, height, width), reduced while decoding where both sides stay at least `least`.

    With `on`, ordinary JPEGs are decoded by torchvision on that device.
    """
    try:
        photo = Image.open(io.BytesIO(content), formats=_FORMATS)
        if photo.width * photo.height > MAX_PIXELS:
            raise UnreadablePhotoError(f"it has over {MAX_PIXELS:,} pixels")
        if on is not None and _is_ordinary_jpeg(photo, content):
            data = torch.frombuffer(bytearray(content), dtype=torch.uint8)
            with suppress(RuntimeError):  # only Pillow may call a photo unreadable, since that is remembered
                pixels: Tensor = decode_jpeg(data, ImageReadMode.RGB, device=on)
                return pixels
        photo.draft("RGB", (least, least))
        ImageOps.exif_transpose(photo, in_place=True)
        pixels = pil_to_tensor(_on_white(photo))
    except UnidentifiedImageError as error:
        raise UnreadablePhotoError(f"it is none of {', '.join(_FORMATS)}") from error
    except (OSError, ValueError, SyntaxError, RuntimeError, EOFError, Image.DecompressionBombError) as error:
        raise UnreadablePhotoError(str(error)) from error
    return pixels


def _is_ordinary_jpeg(photo: Image.Image, content: bytes) -> bool:
    return (
        (photo.format, photo.mode) == ("JPEG", "RGB")
        and photo.getexif().get(ExifTags.Base.Orientation, 1) == 1
        and content.endswith(b"\xff\xd9")  # torchvision would fill a cut-off file with grey
    )


def _on_white(photo: Image.Image) -> Image.Image:
    if photo.mode.startswith("I;16"):  # convert() would clip 16-bit greys to white
        photo = photo.point(lambda value: value / 256)
    if photo.has_transparency_data:
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, "white"), photo.convert("RGBA"))
    return photo if photo.mode == "RGB" else photo.convert("RGB")
