"""The comparison of shapes."""
