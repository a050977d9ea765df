"""Prices as people write them, into minor units of one currency."""

import polars as pl

from boxrec.batch.catalogue.currencies import MEANINGS, possible_currencies
from boxrec.batch.catalogue.numbers import DecimalMark, is_written_with, scaled
from boxrec.batch.catalogue.rows import bad_cell, is_sound, looked_up, reject
from boxrec.shared.money import MAX_MINOR_UNITS, decimals
from boxrec.shared.storage import Location

# `Rs. 1,299/-` is the sign `Rs.`, the number `1,299`, and a flourish.
_PRICE = (
    r"^(?<before>(?:[^0-9]*\p{L}\.)?[^0-9.,]*)(?<number>[.,]?[0-9](?:[0-9.,\s'’]*[0-9])?)"
    r"(?:[.,/][-–]+|\.)?(?<after>[^0-9]*)$"
)
_ALWAYS_WITH_A_POINT = {"AUD", "CHF", "CNY", "GBP", "HKD", "INR", "JPY", "KRW", "MXN", "NZD", "SGD", "USD"}

_number = pl.col("number")
_with_point, _with_comma = is_written_with(_number, "."), is_written_with(_number, ",")
_is_ambiguous = _with_point & _with_comma & _number.str.contains("[.,]")  # 1,250 or 1.250


def parse_prices(
    location: Location, rows: pl.DataFrame, setting: str | None
) -> tuple[pl.DataFrame, str | None]:
    """The rows with `price` in minor units, and their currency where the file or the setting names one."""
    stated = _sign(pl.col("currency"))
    rows = reject(rows, bad_cell(~stated.is_in(list(MEANINGS)), "currency", "is not a code such as USD"))
    sound = rows.select("row", "price", "currency", "problem").filter(is_sound)
    # Shops have far fewer prices than rows.
    written = _taken_apart(sound.unique(["price", "currency"], keep="first", maintain_order=True))
    signs = (
        written.filter(_number.is_not_null())
        .select("row", "before", "after", stated)
        .unpivot(index="row", value_name="sign")
        .drop_nulls()
        .sort("row", maintain_order=True)
        .unique("sign", keep="first", maintain_order=True)
    )
    possible = possible_currencies(location, signs.select("sign", "row").iter_rows(), setting)
    currency = min(possible) if len(possible) == 1 else None
    prices = _valued(written.unique("price"), _decimal_mark(written, currency, possible), currency)
    rows = reject(looked_up(rows, prices, "price"), pl.col("price_problem"))
    return rows.with_columns(price="amount").drop("amount", "price_problem"), currency


def _sign(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKC").str.replace_all(r"[\s.\p{Cf}]", "").str.to_uppercase().replace("", None)


def _taken_apart(written: pl.DataFrame) -> pl.DataFrame:
    """Adds `number` (null where the text is no price), the signs `before` and `after` it, and `negative`."""
    sides = pl.col("before", "after")
    known = pl.all_horizontal(sides.is_in(list(MEANINGS)).fill_null(True))
    return (
        written.with_columns(parts=pl.col("price").str.normalize("NFKC").str.extract_groups(_PRICE))
        .unnest("parts")
        .with_columns(
            _sign(sides.str.replace_all("[-−+()]", "")),
            negative=pl.col("before").str.contains("[-−(]") | pl.col("after").str.contains("[-−]"),
        )
        .with_columns(number=pl.when(known, _with_point | _with_comma).then(_number))
    )


def _decimal_mark(
    written: pl.DataFrame, currency: str | None, possible: frozenset[str]
) -> DecimalMark | None:
    """The mark by which to read an ambiguous price, where the column or its currency shows it."""

    def some(condition: pl.Expr) -> bool:
        return bool(written.select(condition.any()).item())

    def too_fine(mark: DecimalMark) -> bool:
        return some(_is_ambiguous & scaled(_number, mark, places).is_null())

    places = decimals(currency)
    points, commas = some(_with_point & ~_with_comma), some(_with_comma & ~_with_point)
    if points or commas:
        mark: DecimalMark = "." if points else ","
        return None if (points and commas) or too_fine(mark) else mark
    points, commas = (some(_is_ambiguous & _number.str.contains(each, literal=True)) for each in ".,")
    if points and commas:
        return None
    if places == 3:
        return "." if points else None
    if commas:
        # A sheet that wrote 1.50 as 1,500 would have given its whole numbers decimals too.
        some_whole = some(~_number.str.contains(","))
        return "." if places == 0 or possible & _ALWAYS_WITH_A_POINT or some_whole or too_fine(",") else None
    if currency in _ALWAYS_WITH_A_POINT and places:
        return "."
    # With no currency named, 1.299 may well be dinars or an unrounded price.
    return "," if currency and (places == 0 or too_fine(".")) else None


def _valued(written: pl.DataFrame, mark: DecimalMark | None, currency: str | None) -> pl.DataFrame:
    """Each `price` with its `amount` or its `price_problem`."""
    places = decimals(currency)
    by_comma = ~_with_point | (_is_ambiguous & (mark == ","))
    value = pl.when(by_comma).then(scaled(_number, ",", places)).otherwise(scaled(_number, ".", places))
    amount = pl.col("amount")
    causes = [
        (_number.is_null(), "is not a number"),
        (pl.col("negative") | (amount == 0), "is not above zero"),
        (_is_ambiguous & (mark is None), "is ambiguous: write it like 1250 or like 1.25"),
        (amount.is_null(), f"has more than {places} decimals" if places else f"is not whole {currency}"),
        (amount > MAX_MINOR_UNITS, "is too large"),
    ]
    problem = pl.coalesce(bad_cell(wrong, "price", cause) for wrong, cause in causes)
    return written.with_columns(amount=value).select("price", "amount", price_problem=problem)
