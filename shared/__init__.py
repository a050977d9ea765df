"""What the nightly side and the request side agree on."""
