"""The papers' networks, from a recipe to a bundle, and their experiments."""
