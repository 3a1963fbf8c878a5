"""The lessons and exercises that come with the app."""
