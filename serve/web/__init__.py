"""The parts of the HTTP app."""
