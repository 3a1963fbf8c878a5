"""Questions about a Network."""
