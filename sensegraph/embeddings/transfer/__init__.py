"""TRANSFER (Wei et al. 2017): facts, sentences and relation paths as translations in one space."""
