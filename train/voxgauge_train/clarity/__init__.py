"""The default model: a frozen Whisper-tiny encoder, and a head trained on simulated dysarthria."""
