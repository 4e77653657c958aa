"""Scenario files to problems; cases, sweeps, saved runs and the example plant."""
