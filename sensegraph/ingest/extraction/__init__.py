"""Finds sentences in articles that state something about two entities (Wei et al. 2017, section 5.1)."""
