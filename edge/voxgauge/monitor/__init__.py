"""The running monitor: its audio loop, dispatcher and recorder, and the code that joins them."""
