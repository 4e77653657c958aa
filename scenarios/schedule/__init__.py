"""A scenario's `schedule`, from its keys to its result."""
