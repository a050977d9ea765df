import csv
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxrec.batch.catalogue import Catalogue, Problem, read_catalogue
from boxrec.batch.labels import MAX_LOOK, read_labels, read_pairs
from boxrec.shared.errors import BoxrecError
from boxrec.shared.items import Item, Variant
from boxrec.shared.slots import SLOTS

MANGO = Path(__file__).parents[3] / "shared" / "data" / "mango"
LOOKS, PAIRS = "outfit_id,item_id\n", "item_a,item_b,label\n"
OUTFITS = "top,bottom,shoes,label,mismatch,annotator\n"

# t0 is a top, b0 a bottom, s0 shoes, d0 a dress, o0 outerwear and g0 a bag.
ITEMS = tuple(
    Item(f"{letter}{n}", slot, "Title", "photo.jpg", (Variant(None, 1),), "style")
    for letter, slot in zip("tbsdog", SLOTS, strict=True)
    for n in range(MAX_LOOK)
)
CATALOGUE = Catalogue("catalogue.csv", ITEMS, {}, None, (Problem(9, "gone", "price is blank"),))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")

    def read(*texts):
        paths = [folder / f"{n}.csv" for n in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return read_labels(list(map(str, paths)), CATALOGUE)

    return read


def verdicts(labels):
    found = {pair.first + pair.second: pair.good for pair in labels.pairs}
    assert len(found) == len(labels.pairs)
    return found


def test_a_look_gives_every_pair_whose_slots_meet(read):
    labels = read(LOOKS + "1,s0\n2,g0\n1,t0\n1,t1\n1,b0\n2,d0\n2,s1\n3,g1\n3,s2\n")
    assert all(verdicts(labels).values())
    assert {pair.first + pair.second: pair.lead for pair in labels.pairs} == {
        **dict.fromkeys(["t0b0", "t0s0", "b0s0"], "t0"),
        **dict.fromkeys(["t1b0", "t1s0"], "t1"),
        **dict.fromkeys(["s1d0", "s1g0", "d0g0"], "d0"),
        "s2g1": "s2",
    }


def test_looks_of_two_files_stay_apart(read):
    assert verdicts(read(LOOKS + "1,t0\n1,b0", LOOKS + "1,t1\n1,s0")) == {"t0b0": True, "t1s0": True}


def test_an_absurd_look_is_left_out(read):
    labels = read(LOOKS + "1,t0\n1,b0\n" + "".join(f"all,{item.id}\n" for item in ITEMS))
    assert (verdicts(labels), len(labels.problems)) == ({"t0b0": True}, len(ITEMS))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.sampled_from(["t0", "t1", "b0"]), st.booleans(), st.booleans()), min_size=1))
def test_a_pair_goes_by_majority_whichever_item_is_first(read, votes):
    rows = [f"s0,{id_},{good}" if swap else f"{id_},s0,{good:.1f}" for id_, good, swap in votes]
    said = {id_: [good for other, good, _ in votes if other == id_] for id_, _, _ in votes}
    assert verdicts(read(PAIRS + "\n".join(rows))) == {
        f"{id_}s0": goods.count(True) > goods.count(False)
        for id_, goods in said.items()
        if goods.count(True) != goods.count(False)
    }


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(st.lists(st.sampled_from(["top", "bottom", "shoes"]), unique=True), min_size=3, max_size=3))
def test_three_annotators_decide_as_in_the_paper(read, marks):
    """An item that two of them mark is incompatible with the other two."""
    files = [f"{OUTFITS}t0,b0,s0,{int(not slots)},{' '.join(slots)},{n}" for n, slots in enumerate(marks)]
    top, bottom, shoes = (sum(slot in slots for slots in marks) < 2 for slot in ("top", "bottom", "shoes"))
    labels = read(*files)
    assert verdicts(labels) == {"t0b0": top and bottom, "t0s0": top and shoes, "b0s0": bottom and shoes}
    assert {pair.lead for pair in labels.pairs} == {"t0"}


def test_a_tie_on_a_slot_leaves_its_pairs_out(read):
    assert verdicts(read(OUTFITS + "t0,b0,s0,0,Footwear\nt0,b0,s0,1")) == {"t0b0": True}


def test_an_annotator_has_one_vote_the_last(read):
    assert all(verdicts(read(OUTFITS + "t0,b0,s0,0,top,Ann\n" * 2 + "t0,b0,s0,1,,ann")).values())


def test_a_bad_outfit_with_no_mismatch_blames_only_pairs_not_judged_elsewhere(read):
    labels = read("top,bottom,shoes,label\nt0,b0,s1,0\nt0,b0,s2,0\nt0,b0,s0,1", PAIRS + "t0,s2,1")
    assert {pair for pair, good in verdicts(labels).items() if not good} == {"t0s1", "b0s1", "b0s2"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PAIRS + "t0,x,1\nt0,b0,1", 'item "x" is not in the catalogue'),
        (PAIRS + "t0,gone,1\nt0,b0,1", "left out of the catalogue: price is blank"),
        (PAIRS + "t0,b0,maybe\nt0,b0,1", 'label "maybe"'),
        (PAIRS + "t0,b0\nt0,b0,1", "label is blank"),
        (PAIRS + "t0,d0,1\nt0,b0,1", "never share an outfit"),
        (OUTFITS + "b0,t0,s0,1\nt0,b0,s0,1", 'top "b0" has the slot bottom'),
        (OUTFITS + "t0,b0,s0,0,hat\nt0,b0,s0,1", 'mismatch "hat"'),
        (OUTFITS + "t0,b0,s0,1,top\nt0,b0,s0,1", "is good, but mismatch"),
        (LOOKS + "1,t0\n2,t0\n2,b0", "no two items"),
        ("outfit_id,item_id,label\n1,s0,0\n1,t0,1\n1,b0,1", "only good outfits"),
    ],
)
def test_a_bad_row_is_reported_and_the_rest_goes_on(read, text, cause):
    labels = read(text)
    [problem] = labels.problems
    assert "0.csv, row 2: " in problem
    assert cause in problem
    assert verdicts(labels)["t0b0"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PAIRS, "no usable row"),
        (PAIRS + "x,y,1", 'no usable row; row 2: item "x"'),
        ("a,b", "outfit_id,item_id"),
    ],
)
def test_a_useless_file_is_an_error(read, text, message):
    with pytest.raises(BoxrecError, match=message):
        read(text)


def test_pairs_to_score_keep_their_order(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("note;Item B;Item A\nx;007;b\n\n;007;b\n")
    assert read_pairs(path) == [(2, "b", "007"), (4, "b", "007")]
    path.write_text("item_a,item_b\na,b\na,\n")
    with pytest.raises(BoxrecError, match="row 3: item_b is blank"):
        read_pairs(path)


@pytest.mark.skipif(not MANGO.exists(), reason="needs ../shared/data")
def test_real_pairs_keep_their_labels():
    path = MANGO / "valid-pairs.csv"
    labels = read_labels([str(path)], read_catalogue(MANGO / "catalogue.csv"))
    rows = csv.DictReader(path.read_text().splitlines())
    assert {(frozenset([pair.first, pair.second]), pair.good) for pair in labels.pairs} == {
        (frozenset([row["item_a"], row["item_b"]]), row["label"] == "1") for row in rows
    }


def test_orders_leave_out_returns_and_what_a_bestseller_is_bought_with_by_chance(read):
    rows = [f"{n},t{n % 20},\n{n},b{n % 20},\n{n},s0," for n in range(60)]  # s0 is in every order
    rows += ["x,t30,\nx,b30,yes", "y,t31,\ny,b31,0"]
    returns = "order_id,item_id,quantity\nz,t32,1\nz,b32,2\nz,b32,-2\nw,t33,1\nw,b33,2\nw,b33,-1"
    undone = "order_id,item_id,status\nv,t34,paid\nv,b34,paid\nv,b34,Returned"
    labels = read("order_id,item_id,returned\n" + "\n".join(rows), returns, undone)
    assert {(pair.first, pair.second) for pair in labels.pairs} == {
        (f"t{n}", f"b{n}") for n in (*range(20), 31, 33)
    }
    assert all(pair.good for pair in labels.pairs)


def test_judgements_that_are_all_good_get_a_warning(read, caplog, monkeypatch):
    monkeypatch.setattr("boxrec.batch.labels.log.handlers", [caplog.handler])
    read(PAIRS + "t0,b0,1\nt0,b1,0")
    assert not caplog.text
    read(PAIRS + "t0,b0,1")
    assert "every label is good" in caplog.text


def test_a_sku_that_two_items_share_is_reported_and_a_variants_id_outranks_it(tmp_path):
    def item(id, slot, *variants):
        return Item(id, slot, "", "", tuple(Variant(None, 1, None, *names) for names in variants), id)

    items = (
        item("t0", "top", ("1", "own"), ("2", "own"), ("3", "both")),
        item("t1", "top", ("4", "both"), ("5", "1")),
        item("b0", "bottom", ("", "")),
    )
    (tmp_path / "pairs.csv").write_text(PAIRS + "both,b0,0\nown,b0,1\n1,b0,1")
    labels = read_labels([str(tmp_path / "pairs.csv")], Catalogue("", items, {}, None, ()))
    assert verdicts(labels) == {"t0b0": True}
    assert 'row 2: "both" stands for several items' in labels.problems[0]
