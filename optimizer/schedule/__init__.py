"""Many periods planned together, by column generation."""
