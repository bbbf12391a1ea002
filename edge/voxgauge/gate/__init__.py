"""The speech gate: where there is speech, and whether it can be judged."""
