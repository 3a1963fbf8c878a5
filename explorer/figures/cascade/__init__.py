"""The figures of cascade-correlation."""
