"""What a network is asked to represent."""
