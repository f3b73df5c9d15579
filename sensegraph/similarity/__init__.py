"""Compares entities: `nearest`, `related`, `search`, `similarity`, `vectors` and `similar`."""
