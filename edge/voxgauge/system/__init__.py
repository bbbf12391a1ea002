"""What voxgauge needs from the operating system: clocks, signals, folders and logs."""
