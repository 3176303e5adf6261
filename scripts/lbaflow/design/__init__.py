"""A model laid over trials: its people, cells and free parameters."""
