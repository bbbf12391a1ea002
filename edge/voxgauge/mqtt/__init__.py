"""The link to a broker, the topics, and the embedded broker."""
