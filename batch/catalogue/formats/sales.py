"""Sale prices that hold only between two dates."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

import polars as pl

from boxrec.batch.catalogue.rows import once_each, reason, reject

# As a spreadsheet saves a date again: `1/31/2030 11:59 PM`, `31/01/30`, `31.01.2030 23:59`.
_LOCAL = re.compile(r"(?i)(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)(?:,? (\d\d?):(\d\d)(?::\d\d)?\s?([ap]m)?)?")


def within_dates(rows: pl.DataFrame) -> pl.DataFrame:
    """Blanks `sale_price` before `sale starts` and after `sale ends`. A time with no zone is taken as UTC."""
    now = datetime.now(UTC)
    is_on, reasons = pl.lit(True), []
    for name, is_end in (("sale starts", False), ("sale ends", True)):
        allows = pl.col(name).map_elements(partial(_allows_sale, is_end=is_end, now=now), pl.Boolean)
        allowed = pl.lit(once_each(rows[name], allows))
        is_on &= pl.col(name).is_null() | allowed  # null where an unread date would decide
        cause = f'{name} on "{{}}", which is not a date such as 2030-01-31'
        reasons.append((allowed.is_null() & pl.col(name).is_not_null(), cause, name))
    is_unsure = is_on.is_null() & pl.col("sale_price").is_not_null()
    rows = reject(rows, *(reason(is_unsure & is_unread, cause, name) for is_unread, cause, name in reasons))
    return rows.with_columns(sale_price=pl.when(is_on).then("sale_price"))


def _allows_sale(text: str, is_end: bool, now: datetime) -> bool | None:
    """None where the text is no date, or where it matters whether the day or the month comes first."""
    cut_off = now - timedelta(days=is_end and ":" not in text)  # a last day counts whole
    answers = {
        (moment.replace(tzinfo=moment.tzinfo or UTC) > cut_off) == is_end for moment in _moments(text.strip())
    }
    return answers.pop() if len(answers) == 1 else None


def _moments(text: str) -> Iterator[datetime]:
    with suppress(ValueError):
        # WooCommerce writes one in the morning as `1:00:00`.
        yield datetime.fromisoformat(
            (text.replace(" ", " 0") if text[12:13] == ":" else text).replace("/", "-")
        )
    if found := _LOCAL.fullmatch(text):
        first, mark, second, year, hours, minutes, half = found.groups("")
        hour = int(hours) % 12 + 12 * (half.lower() == "pm") if half else int(hours or 0)
        for day, month in [(first, second)] + [(second, first)] * (mark != "."):
            with suppress(ValueError):
                yield datetime(
                    int(f"20{year}"[-4:]), int(month), int(day), hour, int(minutes or 0), tzinfo=UTC
                )
