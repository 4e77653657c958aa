"""Predictors: train, validate, explain, store, evaluate and bound them."""
