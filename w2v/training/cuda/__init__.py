"""Training on an NVIDIA GPU, with kernels that CuPy compiles when they are first needed."""
