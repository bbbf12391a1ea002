"""The running monitor: its loop, sessions and recorder, and the code that assembles them."""
