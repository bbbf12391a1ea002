"""The receivers that show the monitor to whoever started it."""
