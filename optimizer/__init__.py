"""Problem in, plan out: bounds, search, proof, fronts and schedules. No files, no printing."""
