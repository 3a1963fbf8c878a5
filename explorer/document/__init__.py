"""The Document value, its history and its file."""
