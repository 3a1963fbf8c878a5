"""The Network value, and how it is evaluated."""
