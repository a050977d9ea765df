"""`python -m boxrec.jobs`, for a Ray job that has the source but no installed command."""

from boxrec.jobs.cli import main

main(prog_name="boxrec")
