"""Parses input files into the records of `core.records`. Each format has its own module."""
