"""Numba kernels that evaluate and bound tree ensembles and ReLU networks."""
