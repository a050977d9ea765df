"""Options that several commands take."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from boxrec.shared.storage import Folder

Command = TypeVar("Command", bound=Callable[..., None])


def folder(context: click.Context, parameter: click.Parameter, location: str) -> "Folder":
    from boxrec.shared.storage import Folder

    if not location:  # as from an unset variable. It would mean the current folder
        raise click.BadParameter("it is empty")
    return Folder.at(location)


store = click.option("--store", required=True, callback=folder, help="A folder, or an s3:// URL.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
port = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)


_SETTINGS = {
    "mapping": "A file that names the catalogue's columns, or overrides its slots and audiences.",
    "currency": "The currency of prices that name none, such as USD.",
    "shop_url": "The shop's address, for links to its products.",
    "inventory": "Shopify's inventory export, for a shop with several locations.",
    "variant_ids": "A file of Shopify's variant ids, for its cart.",
}


def catalogue_settings(command: Callable[..., None]) -> Callable[..., None]:
    """The options that say how to read a catalogue, which the command gets as one `settings`."""

    @wraps(command)
    def with_settings(**given: Any) -> None:
        from boxrec.batch.catalogue import Settings

        settings = Settings(**{name: given.pop(name) for name in _SETTINGS})
        command(settings=settings, **given)

    for name, text in reversed(_SETTINGS.items()):
        click.option(f"--{name.replace('_', '-')}", help=text)(with_settings)
    return with_settings


allowed_hosts = click.option(
    "--allow-host",
    "allowed_hosts",
    multiple=True,
    help="An internal host that photos may come from. Repeats.",
)


def cluster(command: Command) -> Command:
    for option in (
        click.option(
            "--wait",
            type=click.FloatRange(0),
            default=120,
            show_default=True,
            help="Seconds to wait for workers.",
        ),
        click.option("--gpus", type=click.IntRange(0), help="Wait for at least this many GPUs. 0 uses none."),
        click.option(
            "--address", envvar="RAY_ADDRESS", help="A Ray cluster. Without one, Ray runs embedded."
        ),
    ):
        command = option(command)
    return command


def with_cluster(given: dict[str, Any]) -> dict[str, Any]:
    from boxrec.batch.workers import ClusterOptions

    cluster = ClusterOptions(given.pop("address"), given.pop("gpus"), given.pop("wait"))
    return {name: value for name, value in given.items() if value is not None} | {"cluster": cluster}
