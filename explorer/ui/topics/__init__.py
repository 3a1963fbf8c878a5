"""Each topic's part of the window. A folder here has the name of its folder in `explorer/topics`."""
