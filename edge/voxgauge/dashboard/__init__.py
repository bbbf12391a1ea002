"""The web pages for practice, history and the device. `server.serve_dashboard` starts them."""
