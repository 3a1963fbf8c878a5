"""The main window: its files, menus, commands and layout."""
