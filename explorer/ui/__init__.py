"""The window: the only place that knows Qt, pyqtgraph and OpenGL."""
