"""What the workbench knows and does, with no browser in it."""
