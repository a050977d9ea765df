import numpy as np
import pytest
import torch
from click.testing import CliRunner
from PIL import Image

from boxrec.batch import training
from boxrec.batch.gaze import Gaze, heated
from boxrec.batch.model import SCORER
from boxrec.jobs.commands.matching import attention
from boxrec.shared.features import FeatureTable
from boxrec.shared.storage import Folder


def draw(shop, *pairs):
    (shop.folder / "pairs.csv").write_text("\n".join(["item_a,item_b", *pairs]))
    arguments = ["--store", shop.store, shop.folder / "pairs.csv", "--out", shop.folder / "sheet.png"]
    return CliRunner().invoke(attention, list(map(str, arguments))).exception


def test_the_weights_drawn_are_those_that_the_decoder_scores_with(shop, encoder, without_ray):
    assert "--scorer attention" in str(draw(shop, "top-001,shoes-001"))
    shop.write([row for row in shop.rows() if row["slot"] in ("top", "shoes") and row["id"][-3:] < "030"])
    store, options = Folder.at(shop.store), training.Options(scorer="attention", encoder=str(encoder))
    looks, out = [str(shop.folder / "looks.csv")], Folder.at(shop.folder / "attention")
    model = training.train(str(shop.catalogue), looks, store, out, options)
    shop.refresh(model=out.location, force=True)

    snapshot, scorer = shop.snapshot(), model.card.load_scorer(model.read(SCORER))
    rows = [snapshot.row_of[id] for id in ("top-001", "shoes-001")]
    photos = [snapshot.items.text("photo")[row] for row in rows]
    features = torch.from_numpy(FeatureTable(store, model.card.encoder.hash).read(photos, "regions"))
    regions, decoder = scorer.standard["regions"](features), scorer.decoder(0)
    attended = (Gaze(store, snapshot).weights(rows)[:, :, None] * regions).sum(dim=1)
    scored = decoder.visual(regions, regions.flip(0))
    torch.testing.assert_close(torch.relu(attended @ decoder.w_p.T), scored, atol=2e-6, rtol=1e-5)

    assert draw(shop, "shoes-001,top-001", "top-002,shoes-001") is None
    width, height = Image.open(shop.folder / "sheet.png").size
    assert width > 2 * height


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([], "0 pairs"),
        (["top-001,shoes-001"] * 121, "121 pairs"),
        (["top-001,top-002"], "row 2: .* top with top"),
    ],
)
def test_pairs_that_cannot_be_drawn_are_refused(shop, pairs, message):
    with pytest.raises(Exception, match=message):
        raise draw(shop, *pairs)


def test_heat_falls_on_its_region_and_even_attention_has_none():
    photo, weights = Image.new("RGB", (30, 40), "white"), torch.zeros(12)
    weights[5] = 1  # the second row's last, of four rows of three
    blue = np.array(heated(photo, weights))[:, :, 2]
    assert [place // 10 for place in np.unravel_index(blue.argmin(), blue.shape)] == [1, 2]
    assert heated(photo, torch.full([12], 1 / 12)) == photo
