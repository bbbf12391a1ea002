"""Tests whether a bundle's score holds for new speakers, microphones and rooms."""
