"""The state drawn with NiceGUI. Each panel follows a snapshot, and keeps nothing of its own that could be lost."""
