"""How a server is run. The options of `boxrec serve` have the same names."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    origins: tuple[str, ...] = ()  # whose pages may call the API
    holdout: float = 0.0  # the share of visitors who get no recommendations
    keep_days: int = 90
    feedback_rate: int = 600  # events a minute, from one address to one worker
    access_log: bool = False


DEFAULTS = Settings()
