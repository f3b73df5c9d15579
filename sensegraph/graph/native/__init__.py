"""Reads a user's own graph, with its own labels and relationship types, and writes vectors onto its nodes."""
