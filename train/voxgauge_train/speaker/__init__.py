"""Builds and evaluates the speaker encoder that `voxgauge enroll` uses."""
