"""The marks of the 2-D plots, and the layout of their axes and legends."""
