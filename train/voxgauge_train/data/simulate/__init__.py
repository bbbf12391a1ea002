"""Simulated dysarthria: healthy recordings, resynthesised with graded impairments."""
