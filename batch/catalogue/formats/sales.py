"""Sale prices that hold only between two dates."""

from datetime import UTC, datetime, timedelta
from functools import partial

import polars as pl

from boxrec.batch.catalogue.rows import once_each, reason, reject


def within_dates(rows: pl.DataFrame) -> pl.DataFrame:
    """Blanks `sale_price` before `sale starts` and after `sale ends`. A time with no zone is taken as UTC."""
    now = datetime.now(UTC).timestamp()
    is_on, reasons = pl.lit(True), []
    for name, is_end in (("sale starts", False), ("sale ends", True)):
        seconds = pl.col(name).map_elements(partial(_seconds, is_end=is_end), pl.Float64)
        moment = pl.lit(once_each(rows[name], seconds))
        is_on &= (moment > now if is_end else moment <= now).fill_null(True)
        is_unread = moment.is_null() & pl.col(name).is_not_null() & pl.col("sale_price").is_not_null()
        reasons.append(reason(is_unread, f'{name} on "{{}}", which is not a date such as 2030-01-31', name))
    return reject(rows, *reasons).with_columns(sale_price=pl.when(is_on).then("sale_price"))


def _seconds(text: str, is_end: bool) -> float | None:
    try:
        # WooCommerce writes one in the morning as `1:00:00`.
        moment = datetime.fromisoformat(
            text.strip().replace(" ", " 0") if text[12:13] == ":" else text.strip()
        )
    except ValueError:
        return None
    whole_day = timedelta(days=is_end and ":" not in text)
    return (moment.replace(tzinfo=moment.tzinfo or UTC) + whole_day).timestamp()
