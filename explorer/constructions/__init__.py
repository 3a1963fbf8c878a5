"""A target and a few parameters, made into a Network."""
