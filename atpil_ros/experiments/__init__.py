"""Sweeps, their statistics, and reports."""
