# With PyTorch's CUDA build this loads Triton, which crashes if TensorFlow was loaded before it.
import torch._dynamo  # noqa: F401
