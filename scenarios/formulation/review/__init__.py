"""What was burnt, as problems to score and solve."""
