"""The network editor: its canvas, palette, gestures and commands."""
