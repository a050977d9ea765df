import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageDraw

from boxrec.batch.encoders.cropping import garment
from boxrec.shared.slots import SLOTS

SIZE = (112, 84)
SKINS = [(236, 188, 160), (190, 130, 90), (110, 70, 45)]
BLUE, GREEN, RED, BLACK = (40, 70, 170), (30, 140, 70), (170, 20, 60), (25, 25, 25)


def person(top, trousers, shoes=BLACK, skin=SKINS[0], shown=(0, 0, 300, 640)):
    photo = Image.new("RGB", (300, 640), (245, 245, 245))
    pen = ImageDraw.Draw(photo)
    pen.ellipse((118, 20, 182, 85), (30, 20, 15))
    pen.ellipse((122, 38, 178, 104), skin)
    pen.rectangle((135, 95, 165, 115), skin)
    for left, leg in ((78, 100), (204, 153)):
        pen.rectangle((left, 170, left + 18, 330), skin)
        pen.rectangle((leg, 290, leg + 47, 585), trousers)
        pen.rectangle((leg - 4, 585, leg + 51, 625), shoes)
    pen.rectangle((78, 112, 222, 170), top)
    pen.rectangle((100, 112, 200, 295), top)
    return photo.crop(shown)


def cut(photo, slot):
    return garment(torch.from_numpy(np.array(photo)).permute(2, 0, 1), slot, SIZE).permute(1, 2, 0).int()


def share(pixels, colour):
    return float(((pixels - torch.tensor(colour)).abs().amax(dim=2) < 20).float().mean())


@pytest.mark.parametrize("skin", SKINS)
@pytest.mark.parametrize("shown", [(0, 0, 300, 640), (0, 0, 300, 390), (0, 100, 300, 400)], ids=str)
def test_a_top_is_the_same_whatever_trousers_are_worn_with_it(skin, shown):
    one, other = (cut(person(BLUE, trousers, skin=skin, shown=shown), "top") for trousers in (GREEN, RED))
    assert share(one, BLUE) > 0.3
    assert max(share(one, GREEN), share(other, RED), share(one, skin)) < 0.02
    assert (one - other).abs().float().mean() < 3


@pytest.mark.parametrize("shown", [(0, 0, 300, 640), (0, 250, 300, 640)], ids=str)
@pytest.mark.parametrize(("slot", "colour"), [("bottom", GREEN), ("shoes", RED)])
def test_the_slot_says_which_garment_is_kept(slot, colour, shown):
    pixels = cut(person(BLUE, GREEN, RED, shown=shown), slot)
    assert share(pixels, colour) > 0.15
    assert max(share(pixels, other) for other in (BLUE, GREEN, RED) if other != colour) < 0.03


@pytest.mark.parametrize("upper", [BLUE, SKINS[0]])
def test_a_garment_alone_stays_whole_and_fills_the_input(upper):
    photo = Image.new("RGB", (600, 800), "white")
    photo.paste(upper, (60, 80, 210, 180))
    photo.paste(RED, (60, 180, 210, 280))
    pixels = cut(photo, "top")
    assert (share(pixels, upper), share(pixels, RED)) == pytest.approx((0.38, 0.38), abs=0.05)


@settings(max_examples=80)
@given(
    arrays(np.uint8, st.tuples(st.integers(1, 14), st.integers(1, 9), st.just(3))),
    st.sampled_from([1, 12]),
    st.sampled_from([0, 20]),
    st.sampled_from(SLOTS),
)
def test_any_pixels_give_an_input(blocks, scale, margin, slot):
    pixels = np.pad(blocks.repeat(scale, 0).repeat(scale, 1), ((0, 0), (margin, margin), (0, 0)))
    assert cut(pixels, slot).shape == (*SIZE, 3)
