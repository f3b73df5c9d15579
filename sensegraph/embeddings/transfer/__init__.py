"""TRANSFER's knowledge model, TransE (Wei et al. 2017; Bordes et al. 2013)."""
