"""Side-by-side measurements, outside the test suite. Run `python -m benchmarks`."""
