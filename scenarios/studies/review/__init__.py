"""Burns set against plans, best blends and predictions."""
