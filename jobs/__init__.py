"""The commands and Ray job entry points."""
