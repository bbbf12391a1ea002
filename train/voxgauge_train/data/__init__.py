"""Reads speech, degrades it, and simulates dysarthria."""
