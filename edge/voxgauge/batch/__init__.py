"""Many recordings at once: manifests, and a pool of processes."""
