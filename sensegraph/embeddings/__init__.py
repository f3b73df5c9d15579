"""Records in, vectors out. Importing the settings costs neither PyTorch nor Numba."""
