"""Does it earn money? Revenue for each visitor after returns, against a held-out group."""

import math
from statistics import NormalDist
from typing import Literal, NamedTuple

from msgspec import Struct

from boxrec.shared.events.database import Database
from boxrec.shared.money import decimals

CONFIDENCE = 0.95
LEAST_BUYERS = 30  # in each group. Revenue is too skewed for a normal interval on fewer

Verdict = Literal["earns", "loses", "undecided", "too_few_buyers", "no_held_out_group"]


class Estimate(Struct, frozen=True):
    value: float
    low: float | None  # of a 95% interval; null while there are too few buyers
    high: float | None


class Group(Struct, frozen=True):
    visitors: int
    buyers: int
    revenue: float  # after returns
    per_visitor: Estimate | None


class Revenue(Struct, frozen=True):
    verdict: Verdict
    currency: str | None
    holdout: float
    shown: Group
    held_out: Group
    gain_per_visitor: Estimate | None


def is_held_out(visitor_key: str, share: float) -> bool:
    """The same on every server and every day. A larger share keeps all of a smaller one."""
    return int(visitor_key[:8], 16) < share * 16**8


class Sums(NamedTuple):
    """Of each visitor's revenue, in whole units of money."""

    visitors: int = 0
    buyers: int = 0
    total: float = 0
    squares: float = 0

    @property
    def mean(self) -> float:
        return self.total / self.visitors

    @property
    def variance(self) -> float:
        return max(0, self.squares - self.total * self.mean) / (self.visitors - 1)


# A visitor enters with their first request, whichever their group, and only later orders count.
# A return counts against its order, whenever it comes.
_SUMS = """
    with entered as (
        select visitor, held_out, min(at) as at from shown
        where visitor is not null and holdout = :holdout group by visitor having min(at) >= :since
    ), spent as materialized (
        select held_out, (
            select sum(iif(kind = 'purchase', amount, -amount) * 1.0) / :unit from feedback
            where order_id in (
                select order_id from feedback
                where visitor = entered.visitor and kind = 'purchase' and amount is not null
                    and +at >= entered.at and +at < :end
            )
        ) as kept from entered
    )
    select held_out, count(*), count(kept), total(kept), total(kept * kept) from spent group by held_out"""


def revenue(database: Database, since: int, currency: str | None) -> Revenue:
    """Of the latest share to have been held out, until requests came under another."""
    with database.reading() as db:
        latest = "select ifnull(holdout, 0), max(at) from shown where visitor is not null and holdout > 0"
        holdout, last = db.execute(latest).fetchall()[0]
        end = database.value("select min(at) from shown where at > ? and holdout != ?", last, holdout)
        given = {"holdout": holdout, "since": since, "end": end or math.inf, "unit": 10 ** decimals(currency)}
        sums = {row[0]: Sums(*row[1:]) for row in db.execute(_SUMS, given)}
    shown, held_out = sums.get(False, Sums()), sums.get(True, Sums())
    gain = estimate(shown, less=held_out)
    verdict = _verdict(gain) if holdout else "no_held_out_group"
    return Revenue(verdict, currency, holdout, _group(shown), _group(held_out), gain)


def _group(sums: Sums) -> Group:
    return Group(sums.visitors, sums.buyers, round(sums.total, 3), estimate(sums))


def estimate(sums: Sums, less: Sums | None = None) -> Estimate | None:
    """A group's revenue for each visitor, or the difference between two groups'."""
    groups = [sums, less] if less else [sums]
    if not all(group.visitors for group in groups):
        return None
    value = sums.mean - (less.mean if less else 0)
    if any(group.buyers < LEAST_BUYERS for group in groups):
        return Estimate(round(value, 4), None, None)
    # A small group that happens to lack large orders has both a low mean and a low variance,
    # so Welch's interval would find gains that are not there.
    error = math.sqrt(max(group.variance for group in groups) * sum(1 / group.visitors for group in groups))
    margin = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) * error
    return Estimate(*(round(each, 4) for each in (value, value - margin, value + margin)))


def _verdict(gain: Estimate | None) -> Verdict:
    if gain is None or gain.low is None or gain.high is None:
        return "too_few_buyers"
    return "earns" if gain.low > 0 else "loses" if gain.high < 0 else "undecided"
