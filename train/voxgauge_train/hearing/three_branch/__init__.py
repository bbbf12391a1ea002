"""The three-branch network for CPC3: Whisper, WavLM and routing attention. It needs PyTorch."""
