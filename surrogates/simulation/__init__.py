"""An invented plant with known physics, for the example and for measuring the margins."""
