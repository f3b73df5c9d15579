"""The models, which turn records into vectors. Importing their settings loads neither PyTorch nor Numba."""
