"""Text as marks: equations, wrapped prose and tables."""
