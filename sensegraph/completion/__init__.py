"""Sentence completion and answer candidates: `complete` and `answer`."""
