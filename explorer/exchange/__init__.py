"""Networks in and out: ONNX, Keras, and source text."""
