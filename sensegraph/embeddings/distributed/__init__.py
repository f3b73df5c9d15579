"""Training in several processes, which PyTorch calls ranks."""
