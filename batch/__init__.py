"""The nightly side: catalogues, photos, training and scoring."""
