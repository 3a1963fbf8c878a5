"""The controls for weights and biases."""
