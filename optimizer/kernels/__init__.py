"""Numba kernels of the evaluator, the search and the proof."""
