"""Reads a shop's catalogue into items, and says which rows it could not use."""

from boxrec.batch.catalogue.problems import Problem
from boxrec.batch.catalogue.reading import Catalogue, read_catalogue
from boxrec.batch.catalogue.settings import Settings

__all__ = ["Catalogue", "Problem", "Settings", "read_catalogue"]
