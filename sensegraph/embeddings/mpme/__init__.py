"""MPME: words, entities and mention senses (Cao et al. 2017)."""
