"""The streaming network that a hearing bundle holds: Whisper's first layers, fine-tuned."""
