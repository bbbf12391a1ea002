"""Adds results up into minutes and sessions."""
