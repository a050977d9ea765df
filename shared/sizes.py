"""One spelling for each size, so that a request's sizes meet a catalogue's."""


def size_key(size: str) -> str:
    """Equal for two spellings of one size."""
    return " ".join(size.casefold().split())
