"""A run from start to end: its folder, its evaluation and its video."""
