"""Real servers and processes for tests and benchmarks, each on its own port and folder."""
