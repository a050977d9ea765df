"""Warnings and progress go to standard error, so that standard output holds only results."""

import logging


def log_to_stderr() -> None:
    logger = logging.getLogger("boxrec")
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(logging.INFO)
    logger.propagate = False
