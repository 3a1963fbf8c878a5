"""The 3-D plot: OpenGL draws the solid marks on a thread of its own, and a plain widget shows the picture."""

from explorer.ui.plot3d.view import SpaceView

__all__ = ["SpaceView"]
