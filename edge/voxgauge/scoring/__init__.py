"""The one pipeline from samples to results and verdicts."""
