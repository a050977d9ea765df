"""Failures that the user can act on. Commands print them as one message, with no traceback."""


class BoxrecError(Exception):
    """Says where, what, and what to do."""


class MissingError(BoxrecError):
    """A file that was asked for is not there."""


class DamagedError(BoxrecError):
    """A stored file is not what was written."""
