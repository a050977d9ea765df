"""Numbers as people write them, read exactly."""

from typing import Literal

import polars as pl

DecimalMark = Literal[".", ","]
_MAX_QUANTITY = 10**9
_SPACING = r"\s'’"


def is_written_with(number: pl.Expr, mark: DecimalMark) -> pl.Expr:
    """Whether the text is an unsigned number, taking `mark` as the decimal mark."""
    group = f"[{',' if mark == '.' else '.'}{_SPACING}]"
    thousands = f"[1-9][0-9]{{0,2}}({group}[0-9]{{3}})+"
    lakhs = f"[1-9][0-9]?({group}[0-9]{{2}})+{group}[0-9]{{3}}"
    return number.str.contains(f"^(([0-9]+|{thousands}|{lakhs})([{mark}][0-9]*)?|[{mark}][0-9]+)$")


def scaled(number: pl.Expr, mark: DecimalMark, places: int) -> pl.Expr:
    """The number times 10**places, or null where that is not whole. It saturates at 10**18."""
    parts = number.str.split_exact(mark, 1)
    whole = parts.struct[0].str.replace_all("[^0-9]", "")
    fraction = parts.struct[1].fill_null("").str.pad_end(places, "0")
    digits = "0" + whole + fraction.str.head(places)
    value = digits.cast(pl.Int64, strict=False).fill_null(10**18).clip(upper_bound=10**18)
    # Programs that keep prices as floats write 19.99 as 19.989999999999998 or 19.990000000000002.
    rest = fraction.str.slice(places)
    rounding = pl.when(rest.str.contains("^(0*$|0{6})")).then(0).when(rest.str.starts_with("9" * 6)).then(1)
    return pl.when(is_written_with(number, mark)).then(value + rounding)


def quantity(cell: pl.Expr) -> pl.Expr:
    """`3`, `3.0`, `-2`, `1,200` or `10+` as a number, and null where it is not whole."""
    text = cell.str.normalize("NFKC")
    digits = text.str.replace(r"^[-−+]|\+$", "")
    count = pl.coalesce(scaled(digits, ".", 0), scaled(digits, ",", 0)).clip(upper_bound=_MAX_QUANTITY)
    return pl.when(text.str.contains("^[-−]")).then(-count).otherwise(count)
