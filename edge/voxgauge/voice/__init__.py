"""What therapists track: pitch, syllables, pauses and held vowels."""
