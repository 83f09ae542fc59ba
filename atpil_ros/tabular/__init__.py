"""Imitation with known dynamics: grid worlds, feature matching and the paper's theorems."""
