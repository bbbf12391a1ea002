"""Model bundles and the running of their networks."""
