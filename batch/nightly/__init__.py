"""From tonight's catalogue to a live snapshot. Start at `refresh.py`."""
