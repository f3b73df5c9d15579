"""Hands the graph's vectors to other tools, as files or as those tools' own objects."""
