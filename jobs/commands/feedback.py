"""Commands that read or delete what servers have recorded."""

from typing import TYPE_CHECKING

import click

from boxrec.jobs.commands import options
from boxrec.jobs.commands.output import print_json

if TYPE_CHECKING:
    from boxrec.shared.events.database import Database
    from boxrec.shared.events.hits import HitRatios
    from boxrec.shared.events.labels import LabelKind
    from boxrec.shared.events.revenue import Estimate, Revenue
    from boxrec.shared.storage import Folder

_days = click.option("--days", type=click.IntRange(1), help="Only the last so many days.")

_VERDICTS = {
    "earns": "Recommendations earn money.",
    "loses": "Recommendations lose money.",
    "undecided": "Undecided: the interval holds both gains and losses.",
    "too_few_buyers": "Too few buyers for an interval: each group needs {}.",
    "no_held_out_group": "There is no group to compare with: serve with --holdout, and send visitor ids.",
}


@click.group()
def feedback() -> None:
    """Report on shoppers' feedback and orders, add orders, or delete a visitor's."""


@feedback.command()
@options.store
@_days
@options.as_json
def hits(store: "Folder", days: int | None, as_json: bool) -> None:
    """Print the mean hit ratio of the boxes that have feedback."""
    from boxrec.shared.events.hits import hit_ratios

    found = hit_ratios(*_events(store, days))
    print_json(found) if as_json else click.echo(_hits_text(found))


@feedback.command()
@options.store
@_days
@options.as_json
def revenue(store: "Folder", days: int | None, as_json: bool) -> None:
    """Print revenue for each visitor after returns, against the held-out group."""
    from boxrec.shared.events.revenue import revenue
    from boxrec.shared.release import live_number, read_release

    found = revenue(*_events(store, days), read_release(store, live_number(store)).currency)
    print_json(found) if as_json else click.echo(_revenue_text(found))


@feedback.command()
@options.store
@click.option(
    "--kind",
    type=click.Choice(["outfits", "pairs", "orders", "judgements"]),
    default="outfits",
    show_default=True,
)
@_days
def labels(store: "Folder", kind: "LabelKind", days: int | None) -> None:
    """Print feedback, orders or stylists' judgements as a label file for `boxrec train`."""
    from boxrec.shared.events.labels import label_file

    click.echo(label_file(*_events(store, days), kind).encode(), nl=False)


@feedback.command()
@options.store
@click.argument("visitor")
def forget(store: "Folder", visitor: str) -> None:
    """Delete all of one visitor's events, on every server."""
    from boxrec.shared.events.exchange import erase

    if not visitor:
        raise click.BadParameter("it is empty", param_hint="VISITOR")
    erase(store, _events(store, None)[0], visitor)
    click.echo("Deleted. Other machines delete their copies when they next read the store.")


@feedback.command("import")
@options.store
@click.argument("orders")
def import_(store: "Folder", orders: str) -> None:
    """Take a file of earlier orders into shoppers' histories."""
    from boxrec.jobs.past_orders import import_orders

    done = import_orders(orders, store)
    if not done.shoppers:
        click.echo(f'{orders} names no one in a column "shopper", so it joins no history.', err=True)
    if done.problems:
        click.echo("\n".join([*done.problems[:10], f"Rows left out: {len(done.problems):,}"]), err=True)
    click.echo(
        f"Orders: {done.orders:,}. Shoppers: {done.shoppers:,}. New purchases and returns: {done.recorded:,}."
    )


def _events(store: "Folder", days: int | None) -> tuple["Database", int]:
    from boxrec.shared.events.exchange import gathered
    from boxrec.shared.events.schema import CHANGES, EVENTS, days_ago
    from boxrec.shared.release import live_number

    live_number(store)  # a mistyped store is not one with no feedback
    return gathered(store, CHANGES, *EVENTS), days_ago(days)


def _hits_text(found: "HitRatios") -> str:
    lines = [f"{found.judged:,} of {found.shown:,} boxes have feedback."]
    for name, ratio in (("items", found.items), ("outfits", found.outfits)):
        if ratio.liked is not None:
            lines.append(
                f"Mean hit ratio of {name}: {ratio.liked:.3f} liked, {ratio.not_disliked:.3f} not disliked"
            )
    return "\n".join(lines)


def _revenue_text(found: "Revenue") -> str:
    from boxrec.shared.events.revenue import LEAST_BUYERS

    lines = [_VERDICTS[found.verdict].format(LEAST_BUYERS)]
    for name, group in (("Shown", found.shown), ("Held out", found.held_out)):
        if group.per_visitor:
            lines.append(
                f"{name}: {group.visitors:,} visitors, {group.buyers:,} buyers, "
                f"{_amount(group.per_visitor, found.currency)}"
            )
    if found.gain_per_visitor:
        lines.append(f"Gain: {_amount(found.gain_per_visitor, found.currency)}")
    return "\n".join(lines)


def _amount(estimate: "Estimate", currency: str | None) -> str:
    interval = "" if estimate.low is None else f" (95%: {estimate.low:,.2f} to {estimate.high:,.2f})"
    return f"{estimate.value:,.2f} {currency or ''}".strip() + f" a visitor{interval}"


COMMANDS = [feedback]
