"""Learns which bundles of items a user will like."""
