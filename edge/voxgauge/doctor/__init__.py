"""Checks a monitor's whole set-up, and says how to fix what is wrong."""
