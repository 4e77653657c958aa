"""Branch and bound over what the models see of a blend, for all sets of coals at once."""
