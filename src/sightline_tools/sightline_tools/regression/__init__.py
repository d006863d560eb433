"""Bag regression tests."""
