"""Fitting and validating predictors. Only this package needs the `train` extra."""
