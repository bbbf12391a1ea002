"""Measures that compare a recording with its clean sentence."""
