import io

import numpy as np
import pytest
import timm
import torch
from PIL import Image

from boxrec import BoxrecError
from boxrec.batch.device import Device
from boxrec.batch.encoders import DINOV2, INCEPTION, colours, cropping
from boxrec.batch.encoders.decoding import UnreadablePhotoError, decode
from boxrec.batch.encoders.encoder import Encoder
from boxrec.batch.encoders.network import load_pretrained

CPU = Device(torch.device("cpu"), torch.float32, 2, 1 << 30)


def garment(size=(64, 96)):
    """Red above, and white below."""
    photo = Image.new("RGB", size, "white")
    photo.paste((200, 30, 30), (0, 0, size[0], size[1] // 2))
    return photo


def saved(photo, kind, **options):
    content = io.BytesIO()
    photo.save(content, kind, **options)
    return content.getvalue()


def transparent():
    photo = garment().convert("RGBA")
    photo.paste((0, 0, 0, 0), (0, 48, 64, 96))
    return photo


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(garment().transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif)


FORMS = {
    "jpeg": saved(garment(), "JPEG"),
    "cmyk": saved(garment().convert("CMYK"), "JPEG"),
    "palette": saved(garment().quantize(4), "PNG"),
    "transparent": saved(transparent(), "PNG"),
    "transparent gif": saved(transparent(), "GIF"),
    "turned": turned(),
    "webp": saved(garment(), "WEBP"),
    "avif": saved(garment(), "AVIF"),
}


@pytest.mark.parametrize("on", [None, CPU.place], ids=["pillow", "torchvision"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_photo_gives_the_same_pixels(form, on):
    pixels = decode(FORMS[form], 64, on).permute(1, 2, 0).numpy()
    assert np.abs(pixels - np.asarray(garment(), float)).mean() < 4


def test_sixteen_bit_greys_keep_their_shade():
    assert decode(saved(Image.new("I;16", (9, 9), 0x8000), "PNG"), 9).unique().tolist() == [128]


def test_a_large_jpeg_is_reduced_while_it_is_decoded():
    assert decode(saved(garment((1600, 2400)), "JPEG"), 299).shape == (3, 600, 400)


@pytest.mark.parametrize("on", [None, CPU.place], ids=["pillow", "torchvision"])
@pytest.mark.parametrize(
    "content", [b"", b"<html>", FORMS["jpeg"][:-60], saved(Image.new("1", (9000, 9000)), "PNG")], ids=len
)
def test_what_is_not_a_whole_photo_is_refused(content, on):
    with pytest.raises(UnreadablePhotoError):
        decode(content, 64, on)


def test_colours_are_the_garments_and_not_the_backdrops():
    photo = torch.full((1, 3, 40, 40), 230, dtype=torch.uint8)
    photo[0, :, 10:30, 10:30] = torch.tensor([250, 0, 0])[:, None, None]
    shares = colours.histograms(photo)[0].square()
    assert shares.sum() == pytest.approx(1)
    assert shares[5 * 36] > 0.9


@pytest.mark.parametrize(("name", "vector", "regions"), [(INCEPTION, 2048, (289, 768)), (DINOV2, 768, None)])
def test_the_real_networks_give_what_timm_gives(name, vector, regions):
    spec, weights = load_pretrained(name, regions=False)
    photo = garment(spec.size[::-1])
    (encoded,), unreadable = Encoder(spec, weights, CPU)(
        {"good": ("top", saved(photo, "PNG")), "bad": ("top", b"?")}
    )
    network = timm.create_model(name, pretrained=True, **spec.arguments).eval()
    mean, deviation = (np.float32(network.pretrained_cfg[key]) for key in ("mean", "std"))
    with torch.no_grad():
        cut = cropping.garment(decode(saved(photo, "PNG"), 1), "top", spec.size).permute(1, 2, 0)
        expected = network(
            torch.from_numpy((cut.numpy() / np.float32(255) - mean) / deviation).permute(2, 0, 1)[None]
        )[0]

    assert list(unreadable) == ["bad"]
    assert encoded.features["vector"].shape == (vector,)
    assert getattr(encoded.features.get("regions"), "shape", None) == regions
    np.testing.assert_allclose(encoded.features["vector"][: len(expected)], expected, atol=0.01)


def test_an_unknown_encoder_is_named():
    with pytest.raises(BoxrecError, match='"no_such_net"'):
        load_pretrained("no_such_net", regions=False)
