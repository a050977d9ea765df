from click.testing import CliRunner

from boxrec.jobs.cli import main
from tests.exports import product, write_rows


def test_the_report_gives_counts_prices_causes_and_gaps(tmp_path):
    rows = [
        product("a", "Women's Shirt", Variant_Price="1200.50"),
        product("b", "Women's Formal Skirt"),
        product("c", "Women's Casual Boots"),
        product("d", "Men's Shirt"),
        *(product(f"hat-{n}", f"Straw\x1b Hat {n}") for n in range(5)),
    ]
    done = CliRunner().invoke(main, ["check", write_rows(tmp_path / "c.csv", rows), "--currency", "usd"])
    assert [" ".join(line.split()) for line in done.stdout.splitlines() if line] == [
        f"{tmp_path / 'c.csv'}: a Shopify export.",
        "4 items in 4 styles, 4 of them in stock; 5 rows left out.",
        "top bottom shoes",
        "women's 1 1 1",
        "men's 1 0 0",
        "lowest price USD 10.00 10.00 10.00",
        "median price USD 10.00 10.00 10.00",
        "highest price USD 1,200.50 10.00 10.00",
        "Left out (--json lists every row):",
        '5 × row 6: title "Straw Hat 0" has no slot in an outfit (headwear)',
        'row 7: title "Straw Hat 1" has no slot in an outfit (headwear)',
        "Boxes that would be empty:",
        "women's casual: no bottoms",
        "women's formal: no shoes",
        "men's: no bottoms, no shoes",
    ]
