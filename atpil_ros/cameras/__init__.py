"""Perspectives and the rendering of frames."""
