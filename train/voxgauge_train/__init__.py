"""Corpora, augmentation, architectures, fitting, export and evaluation for voxgauge."""
