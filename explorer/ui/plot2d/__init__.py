"""The 2-D plot's widget, and its mouse and keyboard tools."""
