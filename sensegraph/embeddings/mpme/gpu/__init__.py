"""MPME's training loops in batched PyTorch, for a GPU or any other device."""
