"""See what neural networks can represent, and why."""
