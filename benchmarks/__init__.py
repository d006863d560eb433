"""Measurements: the figures in the docs come from here."""
