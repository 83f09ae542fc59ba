"""Argument parsing and printing. Commands import the heavy libraries only once they run."""
