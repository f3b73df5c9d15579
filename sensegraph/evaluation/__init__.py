"""Scores vectors against evaluation sets."""
