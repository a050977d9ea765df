"""Stylists, calling the desk's routes."""

import csv
import secrets
from itertools import combinations


def judge(site, items, annotator="A", rating=4, id=None, status=200, **fields):
    body = {"annotator": annotator, "items": items, "rating": rating} | fields
    return site.admin("PUT", f"/v1/judgements/{id or secrets.token_hex()}", body, status)


def exported(site):
    return list(csv.DictReader(site.admin("GET", "/v1/labels/judgements").splitlines()))


def pairs_in(box):
    return {pair for outfit in box["outfits"] for pair in combinations(outfit["items"], 2)}
