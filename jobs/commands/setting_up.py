"""Commands that prepare a machine."""

import click


@click.command("compile")
def compile_() -> None:
    """Compile the server's kernels now, so that its first start is quick."""
    from boxrec.jobs.kernels import compile_kernels

    compile_kernels()


COMMANDS = [compile_]
