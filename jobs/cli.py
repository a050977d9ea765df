"""The `boxrec` program."""

from typing import Any

import click

from boxrec.jobs.commands import boxes, bundles, catalogue, feedback, matching, nightly, serving, setting_up
from boxrec.jobs.logs import log_to_stderr
from boxrec.shared.errors import BoxrecError

_BATCH_LIBRARIES = {
    "PIL",
    "open_clip",
    "ray",
    "safetensors",
    "scipy",
    "timm",
    "torch",
    "torchvision",
    "tqdm",
    "urllib3",
}


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        log_to_stderr()
        try:
            return super().invoke(ctx)
        except BoxrecError as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException("this machine has too little memory for that input") from error
        except ModuleNotFoundError as error:
            if error.name not in _BATCH_LIBRARIES:
                raise
            raise click.ClickException(
                f"this command needs {error.name}; install boxrec with its [batch] extra"
            ) from error


@click.group(
    cls=_Commands,
    commands=[
        command
        for group in (boxes, bundles, catalogue, feedback, matching, nightly, serving, setting_up)
        for command in group.COMMANDS
    ],
)
@click.version_option(package_name="boxrec")
def main() -> None:
    """Recommends the box of clothes that makes the most good outfits for a budget."""
