"""The marks of the 3-D plots, their projection and their axes."""
