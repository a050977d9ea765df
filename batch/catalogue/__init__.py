"""Reads a shop's catalogue into items, and says which rows it could not use."""

from boxrec.batch.catalogue.reading import Catalogue, Problem, read_catalogue

__all__ = ["Catalogue", "Problem", "read_catalogue"]
