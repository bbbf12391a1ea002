"""The papers' experiments: plans, their folds and trials, and the tables and pictures of them."""
