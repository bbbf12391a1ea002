"""Measures a bundle through the runtime's own pipeline."""
