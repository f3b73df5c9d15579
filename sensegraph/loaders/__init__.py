"""Files in, records out: one format a module."""
