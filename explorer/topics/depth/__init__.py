"""What depth does: a network's anatomy, its folding, and the comparison of shapes."""
