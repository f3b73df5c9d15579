"""MPME's training loops for the CPU, compiled by Numba."""
